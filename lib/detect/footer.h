/* Tells a table's rows from what else may stand among and below them. */
#ifndef ESN_DETECT_FOOTER_H
#define ESN_DETECT_FOOTER_H

#include "detect/line_profile.h"

typedef enum {
    SCREEN_KEEP,
    SCREEN_DROP,
    SCREEN_REFUSE,      /* the error is about this line */
    SCREEN_REFUSE_LATE, /* the error is about `footer_line`; offer this line again */
} LineFate;

typedef struct {
    const Hints *hints;
    const Layout *layout;
    Buffer header;     /* as the text has it */
    bool values_first; /* the first row starts with a number or a time */
    bool after_gap;
    bool in_footer;
    uint64_t footer_line;
    /* Without a header, the first row sets the width, and is on trial until another agrees. */
    bool on_trial;
    size_t fitting_rows, wider_rows;
} Screen;

LineFate screen_line(Screen *screen, Span text, uint64_t number, Error *error);

#endif

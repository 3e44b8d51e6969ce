/* Tells a table's rows from what else may stand among and below them. */
#ifndef ESN_DETECT_FOOTER_H
#define ESN_DETECT_FOOTER_H

#include "detect/line_profile.h"
#include "text/scan.h"

typedef enum {
    LINE_KEEP,
    LINE_DROP,
    LINE_DROP_IN_DOUBT, /* the first comment that could be a keyed row */
    LINE_REFUSE,        /* the error is about this line */
    LINE_REFUSE_LATE,   /* the error is about `first_line`; clear that, and offer this line again */
} LineFate;

enum { MOST_REPEATED_LINES = 16 };

typedef struct {
    const Hints *hints;
    const Layout *layout;
    Span header;                             /* as the text has it, if it has one */
    bool numeric_header;                     /* so that a row could be just the same */
    Span around_header[MOST_REPEATED_LINES]; /* titles and units, which may come again with it */
    size_t around_count, below_count;        /* those below the header come first */
    bool in_header;                          /* it has come again, and no row since */
    bool comment_doubted;
    bool values_first; /* the first row starts with a number or a time */
    bool after_gap;
    uint64_t first_line; /* of the footer, or 0 while none has begun */
    /* Without a header, the first row sets the width, and is on trial until another agrees. */
    bool on_trial;
    size_t fitting_rows, wider_rows;
} Footer;

LineFate footer_check(Footer *footer, Span text, uint64_t number, Error *error);

/* Would a line that starts as a row be taken for one, with no more ado? */
static inline bool footer_is_settled(const Footer *footer)
{
    return !footer->after_gap && !footer->first_line && !footer->on_trial && !footer->in_header;
}

static inline bool starts_as_value(Span text)
{
    if (text.length < 2)
        return text.length > 0 && is_digit(*text.text);
    return is_digit(text.text[(*text.text == '"') + (*text.text == '-')]);
}

/* Is this such a line? Then footer_check would keep it, and learn nothing from it. */
static inline bool footer_is_routine(const Footer *footer, Span text)
{
    return starts_as_value(text) && footer_is_settled(footer) &&
           (text.length != footer->header.length || *text.text != *footer->header.text);
}

#endif

/* The words that give a line's purpose away. */
#ifndef ESN_DETECT_WORDS_H
#define ESN_DETECT_WORDS_H

#include "base/span.h"

typedef enum {
    WORD_TIME = 1 << 0,       /* names a column of times */
    WORD_HEADING = 1 << 1,    /* starts a header, even one that goes on with numbers */
    WORD_OCCASIONAL = 1 << 2, /* names a column that loggers fill in few rows */
    WORD_PROPERTY = 1 << 3,   /* ends the label of a setting, such as "Firmware Version" */
    WORD_SIGNATURE = 1 << 4,  /* starts the line in which a Campbell logger describes itself */
    WORD_HEIGHT = 1 << 5,     /* with a WORD_ZONE, heads a weather site's description */
    WORD_ZONE = 1 << 6,
    WORD_TOTAL = 1 << 7,   /* starts a footer */
    WORD_SUMMARY = 1 << 8, /* starts a footer, unless it could be a key */
    WORD_ERROR = 1 << 9,   /* a spreadsheet's error value, which starts no comment */
} WordRole;

/* Has the text any of these roles? */
bool word_is(Span text, unsigned roles);

#endif

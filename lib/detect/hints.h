/* What is known about a text before it is read: the user's options, and the columns wanted. */
#ifndef ESN_DETECT_HINTS_H
#define ESN_DETECT_HINTS_H

#include "text/layout.h"

/* What the user said about the text. {0} detects everything. */
typedef struct {
    const char *format;       /* --format */
    const char *separator;    /* --separator */
    const char *decimal;      /* --decimal */
    const char *header;       /* --header: its line number, or "none" */
    const TextList *markers;  /* --na, or NULL: tells a first row of markers from a row of units */
    const Reporter *reporter; /* or NULL */
    TextFormat expected;      /* as an earlier run found it */
    bool any_label;           /* every column of numbers is wanted, whatever its name */
} ReaderOptions;

/* Refuses a bad option as a usage error, before any input is read. */
bool reader_options_check(const ReaderOptions *options, Error *error);
/* As --separator takes it. */
const char *separator_name(char separator);

typedef struct {
    bool format_given;
    TextFormat format, expected;
    char separator;       /* or 0 */
    char decimal_mark;    /* or 0 */
    uint64_t header_line; /* or 0 */
    bool no_header, any_label;
    TextList markers;
    TextList wanted; /* the first few */
} Hints;

/* `wanted` may be NULL. Call hints_free even after a failure. */
bool hints_read(Hints *hints, const ReaderOptions *options, const TextList *wanted, Error *error);
void hints_free(Hints *hints);

/* Is this the name of a wanted column, and not just a number that could be one's position? */
bool hints_name_wanted(const Hints *hints, Span name, size_t width);
/* Could a text of this width have any wanted column, if its header names none of them? */
bool hints_allow_unnamed(const Hints *hints, size_t width);
bool hints_want_position(const Hints *hints, uint64_t least, uint64_t most);

#endif

/* The parts of an echo that text frames share. */
#ifndef ESN_TEXT_ECHO_INTERNAL_H
#define ESN_TEXT_ECHO_INTERNAL_H

#include "text/fields_internal.h"

/* The current delimited record, with just as many cells as the header. */
void echo_cells(const Fields *fields, Buffer *out);
/* The decimal mark for our numbers. `learned` starts at 0 and keeps the first that a record shows.
 */
char echo_mark(const Fields *fields, char *learned);

static inline const char *empty_cell(const Layout *layout)
{
    return layout->separator == BLANKS ? "NA" : "";
}

#endif

/* Turns the table that was chosen into a layout. */
#ifndef ESN_DETECT_TABLE_LAYOUT_H
#define ESN_DETECT_TABLE_LAYOUT_H

#include "detect/table.h"

bool table_layout(const Table *table, Layout *layout, Error *error);
/* Lines before the row may be records too: malformed ones, or ones whose values are all missing. */
const KeptLine *table_first_record(const Table *table);
/* Takes the decimal mark from the first row, unless the user gave it. */
void layout_learn_mark(Layout *layout, Span row);

#endif

/* What esn-info says of a text: the layout that was detected, and how its first row is read. */
#ifndef ESN_INFO_DESCRIBE_TEXT_H
#define ESN_INFO_DESCRIBE_TEXT_H

#include "record/records.h"

/* Is the input neither empty nor one of our binary files, whole or damaged? */
bool text_ahead(Input *input, bool *text, Error *error);
/* `records` has just been opened. `has_data` is set if its first row has a number or a time. */
bool describe_text(Buffer *out, const Records *records, bool json, bool *has_data, Error *error);

#endif

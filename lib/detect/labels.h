/* Columns whose numbers say when or which, and not how much. */
#ifndef ESN_DETECT_LABELS_H
#define ESN_DETECT_LABELS_H

#include "base/span.h"

/* Going by the name alone, or by its last part where JSON nests it. */
bool name_is_label(Span name);

#endif

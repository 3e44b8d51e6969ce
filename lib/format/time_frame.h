/* A spec's TIME frame: all of its TimeColumn but the first column. */
#ifndef ESN_FORMAT_TIME_FRAME_H
#define ESN_FORMAT_TIME_FRAME_H

#include "base/bytes.h"
#include "reservoir/spec.h"

bool time_frame_needed(const Spec *spec);
void time_frame_put(Buffer *out, const Spec *spec);
/* False only when memory runs out. */
bool time_frame_take(Cursor *in, Spec *spec, Error *error);

#endif

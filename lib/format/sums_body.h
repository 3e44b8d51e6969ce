/* The sums in a sums file, from its SUMS frame on. */
#ifndef ESN_FORMAT_SUMS_BODY_H
#define ESN_FORMAT_SUMS_BODY_H

#include "fit/sums.h"
#include "format/container.h"

bool sums_write_body(FrameWriter *writer, Sums *sums, Error *error);
/* `spec` and `goal` must outlive the sums, which have many folds if the spec's size allows. */
Sums *sums_read_body(FrameReader *reader, const Spec *spec, const Goal *goal, Error *error);
/* About what those take. */
double sums_body_bytes(const Spec *spec, const Goal *goal);

#endif

/*
 * The sums in a sums file. With F features (units, then taps) and M outputs, the frames are:
 *
 *   SUMS  u32 folds, at most 64; u32 M
 *   LABL  only when classifying, M of them: one label's bytes. They differ, hold no NUL, and are
 *         in the order of the outputs, which is any order.
 *   ORIG  f64 origin of each feature, then of each output. Every value is reduced by its origin
 *         before it is summed. It is 0 for float32 features and for classes.
 *
 * and then for each fold, in the order of the rows unless classifying:
 *
 *   FOLD  u64 rows, at least 1; then for each output: f64 sum, f64 sum of squares, u64 rows in
 *         which the target's current value was known, f64 sum over those of (output - current)^2
 *   PROD  F of them: for feature i from 0, the i + 1 f64 sums of its products with features 0 to i
 *   PROD  the F f64 sums of the features
 *   PROD  M of them: the F f64 sums of one output's products with the features
 *
 * A class's output is 1 in its own rows and 0 in the others. Every f64 is finite, no sum of squares
 * is negative, and there are at most 2^53 rows in all.
 */
#ifndef ESN_FORMAT_SUMS_BODY_H
#define ESN_FORMAT_SUMS_BODY_H

#include "fit/sums.h"
#include "format/container.h"

bool sums_write_body(FrameWriter *writer, Sums *sums, Error *error);
/* `spec` and `goal` must outlive the sums, which have many folds if the spec's size allows. */
Sums *sums_read_body(FrameReader *reader, const Spec *spec, const Goal *goal, unsigned threads,
                     Error *error);

#endif

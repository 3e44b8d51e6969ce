/*
 * Finds the true values that lie ahead of a row. A plain readout's horizons all learn from the same
 * rows, so one blank would cost as many rows as there are horizons. Where a band has several, a
 * blank is therefore filled in from true values that are much nearer to it than the origin is,
 * which errs far less than the forecast will.
 */
#ifndef ESN_FIT_ALIGNMENT_H
#define ESN_FIT_ALIGNMENT_H

#include "fit/goal.h"

/* A ring of rows that each hold every target's value, or NaN. */
typedef struct {
    const double *first;
    size_t stride_bytes, count;
} TargetRows;

typedef enum { ALIGNED_NOT, ALIGNED_WHOLE, ALIGNED_FILLED } Alignment;

/* Each output's value for a prediction made at row `origin`. It reads no row beyond the reach. */
Alignment goal_align(const Goal *goal, TargetRows rows, size_t origin, double *wanted);

#endif

/* One plain least-squares problem, a sample at a time, by its normal equations. */
#ifndef ESN_NUM_LEAST_SQUARES_H
#define ESN_NUM_LEAST_SQUARES_H

#include "num/triangle.h"

/* Start from {0}. */
typedef struct {
    Triangle system;
    double *batch; /* samples not yet in the system, as panels */
    size_t samples;
} LeastSquares;

bool least_squares_open(LeastSquares *problem, size_t features, size_t targets, Error *error);
void least_squares_close(LeastSquares *problem);
double least_squares_bytes(size_t features, size_t targets);

/* The cells of the current sample, which start at zero. */
double *least_squares_feature(const LeastSquares *problem, size_t feature);
double *least_squares_target(const LeastSquares *problem, size_t target);
void least_squares_next(LeastSquares *problem);

/* A ridge on the first `features`, as a share of their mean sum of squares. */
void least_squares_penalise(LeastSquares *problem, size_t features, double share);
/* False when the features are not independent. */
bool least_squares_solve(LeastSquares *problem, const Reporter *reporter);

static inline double least_squares_weight(const LeastSquares *problem, size_t target,
                                          size_t feature)
{
    return *triangle_extra_at(&problem->system, target, feature);
}

#endif

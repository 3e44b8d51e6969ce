/*
 * Solves A x = b for a symmetric positive definite A. Fill a Triangle with A (triangle_at) and one
 * b in each extra row (triangle_extra_at), factor, substitute, and read each x where its b was.
 */
#ifndef ESN_NUM_CHOLESKY_H
#define ESN_NUM_CHOLESKY_H

#include "base/parallel.h"
#include "num/triangle.h"

/*
 * Replaces A = L L^T by L, with reciprocals on the diagonal, and each b by L^-1 b. False if A is
 * not positive definite to working precision. `pool` and `reporter` may be NULL.
 */
bool cholesky_factor(Triangle *system, Pool *pool, const Reporter *reporter);
void cholesky_substitute(Triangle *system);
/* Solves for further b, which are the rows of the panel `sides`, once A is factored. */
void cholesky_solve(const Triangle *system, double *sides);

#endif

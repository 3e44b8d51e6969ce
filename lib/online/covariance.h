/*
 * A symmetric matrix that loses outer products and multiplies vectors. The losses wait beside it,
 * and count in every product, until there are enough to subtract at the speed of a matrix product.
 */
#ifndef ESN_ONLINE_COVARIANCE_H
#define ESN_ONLINE_COVARIANCE_H

#include "num/triangle.h"

/* As esn(5) lays it out. Rounding depends on what waits, so a checkpoint keeps it waiting. */
typedef struct {
    double count, unused[PANEL - 1];
    double rows[];
} Losses;

/* Start from {0}. Its vectors are padded with zeros to whole panels. */
typedef struct {
    Triangle triangle; /* but each block lies row by row, and those on the diagonal are whole */
    const DenseKernels *kernels;
    size_t length; /* of a vector */
    Losses *losses;
    double *panels; /* the losses again, while they are subtracted */
} Covariance;

size_t covariance_losses_bytes(size_t size);
/* Without the losses. */
double covariance_bytes(size_t size);
/* As the identity. `losses` is the caller's memory. */
bool covariance_open(Covariance *covariance, size_t size, void *losses, Error *error);
void covariance_close(Covariance *covariance);

void covariance_set_identity(Covariance *covariance);
void covariance_scale(Covariance *covariance, double factor);
void covariance_add_to_diagonal(Covariance *covariance, size_t index, double more);

/* result = matrix * operand; gives operand' * result. */
double covariance_multiply(const Covariance *covariance, const double *operand, double *result);
void covariance_column(const Covariance *covariance, size_t index, double *column);
/* matrix -= factor * vector * vector', for a factor that is not negative. */
void covariance_shrink(Covariance *covariance, double factor, const double *vector);

/* The lower triangle, row by row, before the losses. */
void covariance_store(const Covariance *covariance, double *cells);
/* From finite values at any alignment; `losses` may be NULL. After false, it may only be closed. */
bool covariance_restore(Covariance *covariance, const char *cells, const char *losses);

#endif

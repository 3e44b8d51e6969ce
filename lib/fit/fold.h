/*
 * The sums over one part of the rows. Each value is first reduced by an origin, which all the folds
 * of a Sums share, so that a large offset costs no digits and folds merge by addition.
 */
#ifndef ESN_FIT_FOLD_H
#define ESN_FIT_FOLD_H

#include <stdint.h>

#include "num/triangle.h"

typedef struct {
    double sum, squares;
    uint64_t persistence_rows; /* those in which the target's current value was known */
    double persistence_squares;
} OutputSums;

/* Start from {0}. */
typedef struct {
    uint64_t rows;
    double weight;     /* of them all; their number, unless they are weighted */
    Triangle products; /* of the features; below them their sums, then each output's products */
    OutputSums *outputs;
} Fold;

bool fold_allocate(Fold *fold, size_t slots, size_t most_outputs, Error *error);
void fold_free(Fold *fold);

static inline size_t fold_output_count(const Fold *fold)
{
    return fold->products.extra - 1;
}

/* Up to the number allocated. */
static inline void fold_set_output_count(Fold *fold, size_t count)
{
    fold->products.extra = count + 1;
}

static inline double *fold_sum_at(const Fold *fold, size_t slot)
{
    return triangle_extra_at(&fold->products, 0, slot);
}

static inline double *fold_cross_at(const Fold *fold, size_t output, size_t slot)
{
    return triangle_extra_at(&fold->products, output + 1, slot);
}

void fold_clear(Fold *fold);
void fold_add(Fold *sum, const Fold *more);
/* As if each slot's and then each output's values had been larger by its shift. */
void fold_shift(Fold *fold, const double *shifts);
/* False if any sum has overflowed. */
bool fold_is_finite(const Fold *fold);

#endif

/* The universal kind's D, which recovers the window from the units. */
#ifndef ESN_RESERVOIR_DECODER_H
#define ESN_RESERVOIR_DECODER_H

#include "reservoir/kind.h"

/* Fitting costs the cube of this, so the units of a larger reservoir are not all read. */
enum { MOST_FITTED_UNITS = 4096 };

/* How many units a fitted or exact decoder reads, for a window of `length` values. */
size_t decoder_columns(const Recipe *recipe, size_t length);
/* The memory that decoder_make needs for its work. */
double decoder_bytes(const Recipe *recipe, size_t length);
/* Fills the decoder's arrays from W and b. The exact decoder also pairs the first units. */
bool decoder_make(Spec *spec, const Reporter *reporter, Error *error);

/* D is `factor` times `weights`, and zero past their columns. */
typedef struct {
    const Array *weights;
    double factor;
} DecoderMatrix;

DecoderMatrix decoder_matrix(const Spec *spec);

static inline double decoder_intercept(const Spec *spec, size_t row)
{
    return spec->arrays[ARRAY_INTERCEPT].rows ? weight_get(spec, ARRAY_INTERCEPT, 0, row) : 0;
}

#endif

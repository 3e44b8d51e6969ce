/*
 * What each kind of reservoir provides, and what its arrays hold. Specs store the arrays, so their
 * contents never change. With n units, d inputs, L links and a memory of m:
 *
 *   array        shift    sparse   ring     dense    universal       window
 *   0 bias       1 x n    1 x n    1 x n    1 x n    1 x n           1 x n
 *   1 input      d x n    d x n    d x n    d x n    md x n          md x n
 *   2 leak       1 x n    1 x n    1 x n    1 x n
 *   3 feedback   L x n    L x n    1 x n    n x n    md x c
 *   4 sources    1 x L    L x n    1 x 1
 *   5 intercept                                      1 x md
 *
 * Sources are u32, each below n; all else has the spec's precision, T. Column i belongs to unit i.
 * Every operation below is rounded to T unless it says otherwise, and none is fused.
 *
 * narrow(x) limits a double to +-1e30, makes it +0 if |x| < 2^-100, and rounds it to T. Scaled
 * inputs become u[j] = narrow(input j). tidy(x) is +0 if |x| < 2^-100, and otherwise x. A unit
 * that is NaN or past +-2^50 has diverged. f is the activation of kernel/step_activations.h.
 *
 * The classic kinds, for each unit i, with s the units before the step:
 *
 *   z = bias[i]
 *   for j = 0 .. d-1:  z += input[j][i] * u[j]
 *   for each row k of feedback, in order:  z += feedback[k][i] * s[source]
 *   unit i = tidy((1 - leak[i]) * s[i] + leak[i] * f(z))
 *
 * where source is (i + sources[0][k]) mod n for shift and ring, sources[k][i] for sparse, and k
 * for dense. So input is the transpose of W2, and dense's feedback is the transpose of W1.
 *
 * The paper's kinds form a window r of md values, oldest row first, whose last d are u. Then:
 *
 *   z = bias[i]
 *   for j = 0 .. md-1:  z += input[j][i] * r[j]
 *   unit i = tidy(f(z))
 *
 * So input is the transpose of W. For window, the rest of r is the earlier u, or 0 before the
 * first row. For universal, r[j] = narrow(decoded(j + d)), worked out in double from s:
 *
 *   transpose   decoded(j) = factor * dot(input[j], s); there is no array 3 or 5
 *   fitted      decoded(j) = dot(feedback[j], s) + intercept[j], with c = min(n, 4096)
 *   exact       decoded(j) = dot(feedback[j], s), with c = 2 min(2 (md + 1), floor(n / 2)) and no
 *               array 5; below c, each odd unit has the negated weights of the unit before it
 *
 * A decoder of c columns reads the first c units. factor is 2 / ((slope * n) * M2), where slope is
 * 1.01 for leaky-relu and otherwise 1, and M2 is (weight_scale * weight_scale) times 1./3, 1 or 2
 * for uniform, normal or laplace weights. dot takes its terms in blocks of 1024. In a block, term
 * i is added to the (i mod 16)th of 16 sums that start at 0; then for h = 8, 4, 2, 1 each sum
 * l < h gains sum l + h; and sum 0 is added to a total in double.
 *
 * Last, for every kind, the taps move d places later and the first d become u. A state is the
 * units, then the taps, then for window the latest r.
 */
#ifndef ESN_RESERVOIR_KIND_H
#define ESN_RESERVOIR_KIND_H

#include "kernel/step.h"
#include "num/random.h"
#include "reservoir/spec.h"

enum {
    ARRAY_BIAS,
    ARRAY_INPUT,
    ARRAY_LEAK,
    ARRAY_RECURRENT,
    ARRAY_SOURCES,
    ARRAY_INTERCEPT,
};

typedef struct {
    Wiring wiring;          /* WIRING_NONE for the paper's kinds */
    unsigned default_links; /* 0 when the kind has no --links */
    /* Fills in defaults, and refuses what the kind cannot do. */
    bool (*settle)(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error);
    /* Sets the rows and columns of the arrays past the bias, input and leak. May be NULL. */
    void (*shape)(const Recipe *recipe, size_t inputs, Array *arrays);
    /* Fills the zeroed arrays, and sets the washout. */
    bool (*draw)(Spec *spec, const Reporter *reporter, Error *error);
} KindRules;

extern const KindRules kind_shift, kind_sparse, kind_ring, kind_dense, kind_universal, kind_window;

const KindRules *kind_rules(Kind kind);

/* Sets all but the data of SPEC_ARRAYS arrays, for a settled recipe. */
void kind_shape(const Recipe *recipe, size_t inputs, Array *arrays);
/* All but the scratch space. */
Layer kind_layer(const Spec *spec);

static inline void array_shape(Array *array, size_t rows, size_t columns)
{
    array->rows = rows;
    array->columns = columns;
}

static inline void *array_row(const Array *array, size_t row)
{
    return (char *)array->data + row * array->stride * array->element_bytes;
}

static inline double weight_get(const Spec *spec, int array, size_t row, size_t column)
{
    return element_get(spec->recipe.precision, array_row(&spec->arrays[array], row), column);
}

static inline void weight_set(Spec *spec, int array, size_t row, size_t column, double value)
{
    element_set(spec->recipe.precision, array_row(&spec->arrays[array], row), column, value);
}

/* For settling: an unset option gets `fallback`, and one outside [least, most] is refused. */
bool settle_count(unsigned *count, const char *option, size_t fallback, unsigned least,
                  unsigned most, Error *error);
bool settle_number(double *number, const char *option, double fallback, double least, double most,
                   Error *error);
/* Refuses an option that was given to a kind without it. */
bool settle_absent(const Recipe *recipe, bool given, const char *option, const char *reason,
                   Error *error);

/* No scale is larger, so that a weight times an input is always finite. */
#define LARGEST_SCALE 1e6

#endif

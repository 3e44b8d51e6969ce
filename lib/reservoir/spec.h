/* Everything that decides the state: the weights, the inputs, their scaling, and the rules. */
#ifndef ESN_RESERVOIR_SPEC_H
#define ESN_RESERVOIR_SPEC_H

#include "base/digest.h"
#include "base/names.h"
#include "reservoir/recipe.h"

/* The running moments of a column. Start from {0}. */
typedef struct {
    uint64_t count;
    double mean;
    double squares; /* sum of squared deviations from the mean */
    double low, high;
} Moments;

void moments_add(Moments *moments, double value);
double moments_deviation(const Moments *moments); /* divides by n */

typedef struct {
    Column column;
    Moments seen;         /* in calibration; a count of 0 means that there was none */
    double offset, scale; /* the reservoir sees (value - offset) / scale */
} SpecInput;

typedef enum { MISSING_HOLD, MISSING_SKIP, MISSING_FAIL } MissingRule;
extern const char *const missing_rule_names[]; /* ends with NULL */

/* `rows` runs of `columns` elements, `stride` elements apart; the padding is zero. */
typedef struct {
    size_t rows, columns, stride;
    size_t element_bytes;
    void *data;
} Array;

enum { SPEC_ARRAYS = 6 };

/* Owns all that it points to. Start from {0}. */
typedef struct {
    Recipe recipe;
    size_t input_count;
    SpecInput *inputs;
    MissingRule missing;
    TextList markers; /* --na */
    Column time;
    double max_gap;            /* seconds; 0 is none */
    uint32_t washout;          /* rows until the start is forgotten */
    Array arrays[SPEC_ARRAYS]; /* what each holds is up to the kind; unused ones have no rows */
    Digest digest;             /* set when the spec is read */
} Spec;

static inline size_t spec_tap_count(const Spec *spec)
{
    return spec->recipe.taps * spec->input_count;
}

/* Units, then taps. */
static inline size_t spec_feature_count(const Spec *spec)
{
    return spec->recipe.units + spec_tap_count(spec);
}

static inline size_t spec_feature_bytes(const Spec *spec)
{
    return spec_feature_count(spec) * precision_bytes(spec->recipe.precision);
}

/* About what the weights and one open Reservoir take, from a settled recipe alone. */
double spec_memory_bytes(const Spec *spec);
/* The same for spec_generate. */
double spec_generation_bytes(const Spec *spec);

/*
 * Given a settled recipe and the inputs with their moments: sets each input's scaling (refusing a
 * constant one), draws the weights, and sets the washout.
 */
bool spec_generate(Spec *spec, const Reporter *reporter, Error *error);

/* For readers of files, which trust nothing: check the recipe and make zeroed arrays... */
bool spec_allocate(Spec *spec, Error *error);
/* ...and, once they are filled, check that the weights, indices and scaling are safe to run. */
bool spec_validate(const Spec *spec, Error *error);

/* Copies the inputs and the rules, but neither the recipe nor the weights. */
bool spec_copy_inputs(Spec *copy, const Spec *spec, Error *error);
void spec_free(Spec *spec);

/*
 * A matrix as esn-info --dump shows it: W1, W2, b, leak, W or D. For universal, W1 is W P D and W2
 * is W Q; b is always the paper's, so a fitted decoder's intercept c adds W P c to it in a step.
 */
bool spec_matrix_shape(const Spec *spec, const char *name, size_t *rows, size_t *columns,
                       Error *error);
void spec_matrix_row(const Spec *spec, const char *name, size_t row, double *values);

#endif

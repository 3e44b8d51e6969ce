/* The options that make a reservoir. Specs store these enums' numbers, so new ones go last. */
#ifndef ESN_RESERVOIR_RECIPE_H
#define ESN_RESERVOIR_RECIPE_H

#include <limits.h>
#include <stdint.h>

#include "base/error.h"
#include "kernel/activation.h"
#include "kernel/precision.h"

typedef enum {
    KIND_SHIFT,
    KIND_SPARSE,
    KIND_RING,
    KIND_DENSE,
    KIND_UNIVERSAL,
    KIND_WINDOW,
    KIND_COUNT,
} Kind;

typedef enum { DECODER_TRANSPOSE, DECODER_FITTED, DECODER_EXACT } Decoder;
typedef enum { WEIGHTS_UNIFORM, WEIGHTS_NORMAL, WEIGHTS_LAPLACE } WeightLaw;

/* Each ends with NULL. */
extern const char *const kind_names[];
extern const char *const decoder_names[];
extern const char *const weight_law_names[];
extern const char *const precision_names[];

/* Spread over the units, log-spaced. One value has low == high. */
typedef struct {
    double low, high;
} Range;

/* A count or choice that was not given, or that the kind does not have. For a number it is NaN. */
#define UNSET UINT_MAX

typedef struct {
    uint64_t seed;
    Kind kind;
    Precision precision;
    Activation activation;
    unsigned units;
    unsigned taps; /* lags per input */
    /* the classic kinds */
    unsigned links; /* into each unit, for shift and sparse */
    Range gain, leak, input_scale;
    /* the paper's kinds */
    unsigned memory;
    Decoder decoder;
    WeightLaw weights;
    double weight_scale; /* uniform's half-width, normal's standard deviation, or Laplace's b */
    /* all kinds */
    double bias_scale; /* a half-width; in the paper's kinds, the scale of the weights' law */
} Recipe;

/* Seed 1, shift, f32, and everything else unset. */
Recipe recipe_blank(void);

/*
 * Fills in the kind's defaults, refuses what cannot work or is past a limit, and warns of what
 * will probably diverge. Messages name esn-gen's options. Settling twice changes nothing.
 */
bool recipe_settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error);

/* True for the kinds of Li and Yang's paper, whose inputs belong in [-1, 1]. */
bool recipe_is_papers(const Recipe *recipe);

/* M2, the variance of one weight of the paper's kinds. */
double recipe_second_moment(const Recipe *recipe);

#endif

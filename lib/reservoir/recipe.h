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
    KIND_ORTHOGONAL,
    KIND_NVAR,
    KIND_COUNT,
} Kind;

typedef enum { DECODER_TRANSPOSE, DECODER_FITTED, DECODER_EXACT } Decoder;
typedef enum { WEIGHTS_UNIFORM, WEIGHTS_NORMAL, WEIGHTS_LAPLACE } WeightLaw;
typedef enum { POOL_NONE, POOL_SEQUENCE } Pooling;

/* Each ends with NULL. */
extern const char *const kind_names[];
extern const char *const decoder_names[];
extern const char *const weight_law_names[];
extern const char *const precision_names[];
extern const char *const pooling_names[];

/* Spread over the units, log-spaced. One value has low == high. */
typedef struct {
    double low, high;
} Range;

/* A count or choice that was not given, or that the kind does not have. For a number it is NaN. */
#define UNSET UINT_MAX

enum { MAX_LAYERS = 16, MAX_DEGREE = 9 };

typedef struct {
    uint64_t seed;
    Kind kind;
    Precision precision;
    Activation activation;
    unsigned units;
    unsigned taps; /* lags per input */
    /* the classic kinds */
    unsigned links;  /* into each unit, for shift, sparse and orthogonal */
    unsigned layers; /* unset for one */
    Range gain, leak, input_scale;
    /* the paper's kinds */
    unsigned memory;
    Decoder decoder;
    WeightLaw weights;
    double weight_scale; /* uniform's half-width, normal's standard deviation, or Laplace's b */
    /* nvar, with `memory` */
    unsigned degree, stride;
    /* all kinds with weights */
    double bias_scale; /* a half-width; in the paper's kinds, the scale of the weights' law */
    Pooling pool;      /* once settled, it is unset for none */
} Recipe;

/* A seed is a uint64_t, a choice or a count is unsigned, and a number is a double. */
typedef enum {
    SETTING_SEED,
    SETTING_CHOICE,
    SETTING_COUNT,
    SETTING_RANGE,
    SETTING_NUMBER
} SettingType;

/* The places where settings are listed, each in an order of its own. */
typedef enum { LISTED_IN_HELP, LISTED_IN_INFO, LISTED_IN_COMMAND, LISTINGS } Listing;

/* One field of a Recipe, with all that options, files and reports need to know of it. */
typedef struct {
    size_t offset;
    SettingType type;
    unsigned char places[LISTINGS]; /* from 1; 0 leaves it out */
    const char *json_name, *label;
    const char *option, *value_name, *help;
    const char *const *choices;
    char letter;
    unsigned char least; /* of a count */
} Setting;

/* In the order in which specs store them. */
enum { RECIPE_SETTINGS = 19 };
extern const Setting recipe_settings[RECIPE_SETTINGS];

/* NULL past the last place. */
const Setting *setting_listed(Listing listing, unsigned place);
size_t setting_bytes(const Setting *setting);
bool setting_is_given(const Setting *setting, const Recipe *recipe);

static inline const void *setting_in(const Setting *setting, const Recipe *recipe)
{
    return (const char *)recipe + setting->offset;
}

bool recipe_equal(const Recipe *a, const Recipe *b);
/* Refuses a choice that only a later version has. */
bool recipe_check_choices(const Recipe *recipe, Error *error);

/* Seed 1, shift, f32, and everything else unset. */
Recipe recipe_blank(void);

/* True for the kinds of Li and Yang's paper, whose inputs belong in [-1, 1]. */
bool recipe_is_papers(const Recipe *recipe);

static inline unsigned recipe_layers(const Recipe *recipe)
{
    return recipe->layers > 1 && recipe->layers != UNSET ? recipe->layers : 1;
}

/* The rows from the newest to the oldest that a kind with a `memory` uses. */
static inline unsigned recipe_span(const Recipe *recipe)
{
    return (recipe->memory - 1) * (recipe->stride == UNSET ? 1 : recipe->stride) + 1;
}

static inline bool recipe_pools(const Recipe *recipe)
{
    return recipe->pool == POOL_SEQUENCE;
}

/* M2, the variance of one weight of the paper's kinds. */
double recipe_second_moment(const Recipe *recipe);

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

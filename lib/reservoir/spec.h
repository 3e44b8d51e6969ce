/* Everything that decides the state: the weights, the inputs, their scaling, and the rules. */
#ifndef ESN_RESERVOIR_SPEC_H
#define ESN_RESERVOIR_SPEC_H

#include "base/buffer.h"
#include "base/digest.h"
#include "base/names.h"
#include "clock/duration.h"
#include "clock/time_column.h"
#include "num/moments.h"
#include "reservoir/plain_input.h"
#include "reservoir/recipe.h"

typedef struct {
    Column column;
    Moments seen;         /* in calibration; a count of 0 means that there was none */
    double offset, scale; /* the reservoir sees a number as (value - offset) / scale */
    InputForm form;
    TextList modes; /* of a categorical one, whose value is an index into these */
    size_t second_channel;
    bool known; /* in advance, for the rows that are forecast */
    /* If calibration met glitches, a value outside `believed` is missing. */
    bool glitchy;
    Range believed;
} SpecInput;

extern const char *const input_form_names[];

typedef enum { MISSING_HOLD, MISSING_SKIP, MISSING_FAIL } MissingRule;
extern const char *const missing_rule_names[]; /* ends with NULL */

/* `rows` runs of `columns` elements, `stride` elements apart; the padding is zero. */
typedef struct {
    size_t rows, columns, stride;
    size_t element_bytes;
    void *data;
} Array;

/* In the order in which specs store them. esn(5) says what each holds. */
enum {
    ARRAY_BIAS,
    ARRAY_INPUT,
    ARRAY_LEAK,
    ARRAY_RECURRENT,
    ARRAY_SOURCES,
    ARRAY_INTERCEPT,
    ARRAY_ORTHOGONAL,
    SPEC_ARRAYS,
};

enum { MAX_SEASONS = 4, MAX_PERIOD = 1 << 17, MAX_MIXERS = 4096, DEFAULT_MIXERS = 192 };

/* Specs store the first two. */
typedef enum { SCALE_FIXED, SCALE_RUNNING, SCALE_UNSAID } ScaleRule;
extern const char *const scale_rule_names[]; /* ends with NULL */

/* What a banded readout looks ahead with. Start from {0}. */
typedef struct {
    size_t season_count;
    uint32_t periods[MAX_SEASONS]; /* in rows, ascending */
    ScaleRule scale;
    unsigned mixers; /* 0 is DEFAULT_MIXERS */

    /* Until calibration ends. */
    bool seasons_said, find_seasons;
    Extent asked[MAX_SEASONS];
    size_t asked_count;
} OutlookSettings;

/* Owns all that it points to. Start from {0}. */
typedef struct {
    Recipe recipe;
    size_t input_count;
    SpecInput *inputs;
    size_t further_channels;
    MissingRule missing;
    TextList markers; /* --na */
    TimeColumn time;
    double every;   /* seconds from row to row; 0 if rows are only counted */
    double max_gap; /* seconds; 0 is none */
    bool gap_defaulted;
    OutlookSettings outlook;
    uint32_t washout;          /* rows until the start is forgotten */
    Array arrays[SPEC_ARRAYS]; /* what each holds is up to the kind; unused ones have no rows */
    bool units_fitted;         /* not drawn; only the readout around it says so */

    /*
     * Of a spec that was read: its bytes up to the arrays, whose frames can be written in only one
     * way. So other files embed the very bytes that were hashed, whatever their version.
     */
    Buffer opening;
    Digest digest;
} Spec;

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

/* What drives the blocks: each input's first channel, and then the further ones, input by input. */
static inline size_t spec_channel_count(const Spec *spec)
{
    return spec->input_count + spec->further_channels;
}

static inline size_t input_channel_count(const SpecInput *input)
{
    return input->form == INPUT_ANGLE ? 2 : input->modes.count > 0 ? input->modes.count : 1;
}

bool spec_has_known_inputs(const Spec *spec);
bool spec_has_glitchy_inputs(const Spec *spec);
/* Seasons, known inputs, a running scale or mixers make every readout of the spec a banded one. */
bool spec_looks_ahead(const Spec *spec);
/* Keeps the periods in order, and each once. There must be room. */
void spec_add_season(Spec *spec, uint32_t period);
/* In rows; 0 without seasons. */
uint32_t spec_longest_season(const Spec *spec);

/* Call it once the inputs have their forms and modes. */
void spec_number_channels(Spec *spec);

/* The values in the window of the paper's kinds; 0 for the others. */
static inline size_t spec_window_length(const Spec *spec)
{
    return recipe_is_papers(&spec->recipe) ? spec->recipe.memory * spec_channel_count(spec) : 0;
}

/* Copies the inputs and the rules, but neither the recipe nor the weights. */
bool spec_copy_inputs(Spec *copy, const Spec *spec, Error *error);
void spec_free_arrays(Spec *spec);
void spec_free(Spec *spec);

#endif

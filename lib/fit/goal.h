/* What a readout predicts. */
#ifndef ESN_FIT_GOAL_H
#define ESN_FIT_GOAL_H

#include "base/names.h"

#define NOT_AN_INPUT UINT32_MAX

/* Files store these numbers. */
typedef enum { LOSS_SQUARED, LOSS_ABSOLUTE } Loss;
extern const char *const loss_names[]; /* ends with NULL */

typedef struct {
    Column column;
    uint32_t input; /* which of the spec's inputs is the same column, or NOT_AN_INPUT */
    bool angle;     /* then it is fitted as a turn from the direction that two features hold */
    size_t sine_at, cosine_at;
    double turn_start; /* predictions lie within a turn from here */
} Target;

/* --min and --max. Start from {0}, which is neither. */
typedef struct {
    bool has_min, has_max;
    double min, max;
} Limits;

/* Owns all that it points to. Start from {0}. */
typedef struct {
    size_t target_count;
    Target *targets;
    size_t horizon_count;
    uint32_t *horizons; /* ascending */
    uint32_t washout;
    bool classify; /* then there is one target and one horizon */
    bool per_row;  /* labels change within a sequence, so its scores are never summed */
    Loss loss;
    bool banded; /* see outlook/outlook.h */
    Limits limits;
    /* Of the rows in training, as far as is known. */
    double step; /* their usual distance in seconds, or 0 */
    Column key;
    size_t most_classes; /* that they can have, or 0 */
} Goal;

/* Output i is target i / horizon_count at horizon i % horizon_count. */
static inline size_t goal_output_count(const Goal *goal)
{
    return goal->target_count * goal->horizon_count;
}

static inline uint32_t goal_reach(const Goal *goal)
{
    return goal->horizons[goal->horizon_count - 1];
}

/* The nearest value to `value` that the limits allow. They leave angles alone. */
static inline double goal_limit(const Goal *goal, size_t target, double value)
{
    const Limits *limits = &goal->limits;
    if (goal->targets[target].angle)
        return value;
    if (limits->has_min && value < limits->min)
        return limits->min;
    return limits->has_max && value > limits->max ? limits->max : value;
}

static inline bool limits_are_given(Limits limits)
{
    return limits.has_min || limits.has_max;
}

bool goal_allocate(Goal *goal, size_t target_count, size_t horizon_count, Error *error);
/* The same targets at the same horizons; the washouts may differ. */
bool goal_same_columns(const Goal *a, const Goal *b);
/* And both or neither are banded. */
bool goal_same_outputs(const Goal *a, const Goal *b);
bool goal_copy(Goal *copy, const Goal *goal, Error *error);
void goal_free(Goal *goal);

#endif

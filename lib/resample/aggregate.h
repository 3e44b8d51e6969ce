/* Reduces one column's values within a step to one cell. */
#ifndef ESN_RESAMPLE_AGGREGATE_H
#define ESN_RESAMPLE_AGGREGATE_H

#include <stdbool.h>
#include <stdint.h>

/* Checkpoints store these numbers. */
typedef enum {
    HOW_MEAN,
    HOW_LAST,
    HOW_MIN,
    HOW_MAX,
    HOW_SUM,
    HOW_COUNT,
    HOW_LEVEL,
    HOW_INCREASE,
    HOW_ANGLE,
} How;
extern const char *const how_names[]; /* ends with NULL */

#define NEVER INT64_MIN

/* Checkpoints store these fields, in this order. */
typedef struct {
    int64_t time; /* of the newest value, or NEVER */
    double newest;
    uint64_t ties; /* how many values had that time */
    double first_tie;

    uint64_t count;   /* of this step's values */
    double total;     /* their sum or extreme; for a level its area, for an angle its sines */
    double second;    /* the sum's rounding error; the level's duration; the cosines */
    double reference; /* a level is summed around this, so that a constant stays exact */

    double held;   /* the last cell that had values */
    uint64_t idle; /* steps since then */
} Aggregate;

typedef struct {
    int64_t start, end;
} StepSpan;

/* What is remarkable about a value. */
typedef enum {
    VALUE_ORDINARY,
    VALUE_TIED,       /* another value had its time, and they are not events to add up */
    VALUE_RESTARTED,  /* the counter fell */
    VALUE_DISORDERED, /* it is left out: it is older than the newest, and `how` needs order */
    VALUE_REMARKS,
} ValueRemark;

void aggregate_reset(Aggregate *aggregate);
ValueRemark aggregate_add(Aggregate *aggregate, How how, StepSpan step, int64_t time, double value);
/*
 * Gives the cell, NaN if it is empty, and begins the next step. `hold` is the number of empty steps
 * that a value is carried into; if negative, all for a level and none otherwise.
 */
double aggregate_close(Aggregate *aggregate, How how, StepSpan step, int64_t hold);

#endif

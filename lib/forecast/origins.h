/*
 * Takes each row from a backlog through the model, and forecasts from those that are origins: a
 * key's last row with a target or, in a back-test, every row from a time on.
 */
#ifndef ESN_FORECAST_ORIGINS_H
#define ESN_FORECAST_ORIGINS_H

#include "flow/stepper.h"
#include "forecast/future.h"
#include "forecast/table_writer.h"

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Stepper *stepper;
    Forecaster *forecaster;
    const Future *future;
    TableWriter *writer;
    size_t backlog_at; /* in the sink's bytes for a key, after the forecaster's */
    double from;       /* NaN unless it is a back-test */
    bool from_is_number;
    unsigned stride;

    double *ahead;
    double first_origin;       /* where strides count from */
    uint64_t met, unwashed;    /* origins of a back-test: all, and those in a washout */
    uint64_t absurd;           /* forecasts */
    uint64_t young;            /* forecasts from too few seasons of history */
    uint64_t refusals;         /* keys without a forecast */
    Error refusal;             /* the one that is not yet told */
    bool refusal_is_users_own; /* more rows will not mend it */
} Origins;

bool origins_open(Origins *origins, Error *error);
void origins_close(Origins *origins);

/* `entry` is a key's whole state in the stepper's table, or a copy of it. */
Backlog origins_backlog(const Origins *origins, void *entry);

/* Adds a row to the key's backlog, and first takes the oldest through the model if it is full. */
bool origins_add_row(Origins *origins, Span key, void *entry, uint64_t age, const WaitingRow *row,
                     Error *error);
/*
 * Makes the forecasts that wait for rows that will not come. `later` are `later_count` rows that
 * follow the backlog. The state is of no more use.
 */
bool origins_finish_key(Origins *origins, Span key, void *entry, const char *later,
                        size_t later_count, Error *error);

/* Tells what was left out. Fails if a future value was missing, or if nothing was forecast. */
bool origins_conclude(Origins *origins, bool resumed, Error *error);

#endif

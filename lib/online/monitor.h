/*
 * Holds predictions against the true values as they arrive, which sets the intervals' widths and
 * raises alarms. One horizon of each band is checked, and the band's other widths move with its
 * own, so a key's memory grows only in proportion to the furthest horizon.
 */
#ifndef ESN_ONLINE_MONITOR_H
#define ESN_ONLINE_MONITOR_H

#include "base/state_layout.h"
#include "online/pending.h"

/* A zero turns each off. */
typedef struct {
    double coverage, alarm_rate;
    /* Check every horizon, as the checkpoints of a readout that predates bands have it. */
    bool unbanded;
} MonitorOptions;

/* Where a monitor keeps things in a key state. */
typedef struct {
    const Goal *goal;
    MonitorOptions options;
    size_t note_count; /* that it needs in each pending row */
    size_t multiples_at, alarms_at, rings_at, runs_at, calm_at;
} MonitorLayout;

/* Adds its parts. `goal` must outlive the layout, and any monitor that is made from it. */
MonitorLayout monitor_plan(const Goal *goal, MonitorOptions options, StateLayout *parts);
/* If not, its parts and notes are those of release 0.1. */
bool monitor_shares_checks(const Goal *goal, MonitorOptions options);
double monitor_memory_bytes(const Goal *goal);

typedef struct Monitor Monitor;

/* `expected_errors` has each output's, above 0 and as a multiple of its target's unit. */
Monitor *monitor_open(const MonitorLayout *layout, const double *expected_errors, Error *error);
void monitor_close(Monitor *monitor);

/* The horizons, as indices, whose predictions monitor_note reads at this age. Gives their number.
 */
size_t monitor_checked(Monitor *monitor, uint64_t age, const size_t **horizon_indices);

/* A key whose newest pending row is the one at hand. */
typedef struct {
    char *state;
    const Pending *pending;
    History *history;
    const double *units; /* [target], above 0 */
    const double *drift; /* [target], as loop_drift.h gives it */
} MonitoredKey;

double monitor_half_width(const Monitor *monitor, const MonitoredKey *key, size_t output);
/* Keeps this row's predictions until they are due. */
void monitor_note(const Monitor *monitor, const MonitoredKey *key, const double *predictions);
/*
 * Learns from those that are due. With alarms, gives each target's anomaly score, or NaN. Returns
 * the worst miss at the nearest horizon, in expected errors.
 */
double monitor_check(const Monitor *monitor, const MonitoredKey *key, const double *actual,
                     double *anomalies);

#endif

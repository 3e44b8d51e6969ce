/* Says what is wrong with the times of a text, and how to put it right. */
#ifndef ESN_FLOW_TIME_WARNINGS_H
#define ESN_FLOW_TIME_WARNINGS_H

#include "clock/cadence.h"
#include "clock/stamp.h"
#include "record/records.h"
#include "reservoir/input_clock.h"

/* Holds the distances between rows against those that a model was made for. Start from {0}. */
typedef struct {
    uint64_t unlike; /* steps in a row, so that a change is noticed even after months */
    double seconds;  /* in those */
    bool ever_alike, warned;
} RateWatch;

/* These warn once. Nothing is expected if `expected` is 0. */
void rate_watch_add(RateWatch *watch, double seconds, double expected, const Reporter *reporter);
void rate_watch_finish(RateWatch *watch, double expected, const Reporter *reporter);

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    const Spec *spec;
    const Reporter *reporter;
    double resumed_at; /* a checkpoint's last time, up to which rows may well come again; or NaN */

    Cadence cadence;
    RateWatch rate;
    double last_step;
    uint64_t rows, timeless, gaps, backwards, repeated, passed, bridged;
    bool told_of_spacing;

    /* the text at hand */
    bool keyed, has_advanced;
    Buffer first_record;
    uint64_t first_line;
} TimeWarnings;

void time_warnings_begin_text(TimeWarnings *warnings, bool keyed);
/* For each row. `tick` means nothing if the stamp is missing. */
void time_warnings_add(TimeWarnings *warnings, const Records *records, const Stamp *stamp,
                       Tick tick);
void time_warnings_report(TimeWarnings *warnings);
void time_warnings_close(TimeWarnings *warnings);

#endif

/*
 * What is said about each row beyond the readout's product: intervals, alarms, adaptation and the
 * running verdict on a class. What belongs to one sequence lives in a key state that the caller
 * owns: plain bytes, aligned to 8, and all zero when the sequence starts.
 */
#ifndef ESN_ONLINE_FORECASTER_H
#define ESN_ONLINE_FORECASTER_H

#include "base/state_layout.h"
#include "online/adapt.h"
#include "online/loop_drift.h"

/* The part of a key state that depends on the readout's goal, but on none of the options. */
#define TAG_OUTLOOK "OUTL"

/* A zero turns each off. */
typedef struct {
    double coverage;   /* --interval */
    double alarm_rate; /* --alarm */
    double forget;     /* --adapt */
    bool running;      /* classes: sum the sequence's scores, if the readout is one for that */
    bool per_row;      /* --per-row, which forbids it */
    bool unbanded;     /* as in monitor.h */
    bool keyed;
} ForecastOptions;

static inline bool forecast_needs_targets(ForecastOptions options)
{
    return options.coverage > 0 || options.alarm_rate > 0 || options.forget > 0;
}

/* Valid until the next row. A skipped row has only its anomalies, which are NaN where unknown. */
typedef struct {
    const double *predictions, *low, *high; /* [output] */
    const double *anomaly;                  /* [target] */
    const bool *alarm;                      /* [target], where there is an anomaly score */
    size_t label;                           /* when classifying, with a confidence */
    double confidence;
    double worst_miss; /* as monitor_check gives it */
    Uptake uptake;     /* what --adapt made of this row */
} Forecast;

typedef struct Forecaster Forecaster;

/* Both must outlive it. Refuses, as usage errors, options that do not suit the readout. */
Forecaster *forecaster_open(const Spec *spec, const Readout *readout, ForecastOptions options,
                            Error *error);
void forecaster_close(Forecaster *forecaster);

/* Both are known before anything is allocated.  */
double forecaster_memory_bytes(const Spec *spec, const Readout *readout, ForecastOptions options);
StateLayout forecaster_state_layout(const Spec *spec, const Readout *readout,
                                    ForecastOptions options);
/* Whether that layout is the one in which a band's horizons share their checks. */
bool forecaster_shares_checks(const Readout *readout, ForecastOptions options);

typedef struct {
    uint64_t age;
    const void *features; /* NULL for a skipped row, which gets no predictions */
    const double *actual; /* each target's value, or NaN; plain prediction does not look at it */
    bool every_horizon;   /* if not, only what intervals and alarms need is predicted */

    const LoopDrift *fed_back; /* NULL unless a prediction stood in for one of its inputs */

    /* For a banded readout. */
    const double *values; /* as in a Row */
    double local_time;
    /*
     * [row][input] for the goal's reach, from the next row on, as input_read gives them. Only known
     * inputs are read, and NaN holds the value before. May be NULL.
     */
    const double *ahead;
} ForecasterRow;

/*
 * Takes a key's next row. Predictions are made during the washout too, but nothing is learned from
 * them. A row's own target never shapes its prediction at horizon 0.
 */
const Forecast *forecaster_row(Forecaster *forecaster, void *key_state, const ForecasterRow *row);

typedef enum { PREDICTIONS_SOUND, PREDICTIONS_ABSURD, PREDICTIONS_OVERFLOWED } Soundness;

/* Of the latest row, if it had every horizon. `why` tells of an absurd one. */
Soundness forecaster_soundness(const Forecaster *forecaster, Error *why);

/* Is a row's forecast the readout's numbers alone, with nothing kept for later rows? */
bool forecaster_is_stateless(const Forecaster *forecaster);
/*
 * Then this predicts, [row][output], from features that are `stride` bytes apart. Gives how many
 * rows were sound before one that is not.
 */
size_t forecaster_rows(const Forecaster *forecaster, const char *features, size_t stride,
                       size_t rows, double *predictions);

/* What --adapt learns, which all keys share. NULL without --adapt, or without a forecaster. */
Adapter *forecaster_adapter(const Forecaster *forecaster);

#endif

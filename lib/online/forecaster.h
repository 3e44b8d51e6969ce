/*
 * What is said about each row beyond the readout's product: intervals, alarms, adaptation and the
 * running verdict on a class. What belongs to one sequence lives in a key state that the caller
 * owns: plain bytes, aligned to 8, and all zero when the sequence starts.
 */
#ifndef ESN_ONLINE_FORECASTER_H
#define ESN_ONLINE_FORECASTER_H

#include "base/state_layout.h"
#include "fit/readout.h"

/* A zero turns each off. */
typedef struct {
    double coverage;   /* --interval */
    double alarm_rate; /* --alarm */
    double forget;     /* --adapt */
    bool running;      /* classes: judge the sequence so far, not the row alone */
} ForecastOptions;

bool forecast_needs_targets(ForecastOptions options);

/* Valid until the next row. A skipped row has only its anomalies, which are NaN where unknown. */
typedef struct {
    const double *predictions, *low, *high; /* [output] */
    const double *anomaly;                  /* [target] */
    const bool *alarm;                      /* [target], where there is an anomaly score */
    size_t label;                           /* when classifying, with a confidence */
    double confidence;
} Forecast;

typedef struct Forecaster Forecaster;

/* `readout` must outlive it. Refuses, as usage errors, options that do not suit the readout. */
Forecaster *forecaster_open(const Readout *readout, ForecastOptions options, Error *error);
void forecaster_close(Forecaster *forecaster);

/* Both are known before anything is allocated.  */
double forecaster_memory_bytes(const Readout *readout, ForecastOptions options);
StateLayout forecaster_state_layout(const Readout *readout, ForecastOptions options);

/*
 * Takes the next row of a key state. `features` is NULL for a skipped row, which gets no
 * predictions. `actual` has each target's value in this row, or NaN; plain prediction does not look
 * at it. Predictions are made during the washout too, but nothing is learned from them. A row's own
 * target never shapes its prediction at horizon 0.
 */
const Forecast *forecaster_row(Forecaster *forecaster, void *key_state, uint64_t age,
                               const void *features, const double *actual);

/* What --adapt has learned, which all key states share, for a checkpoint. Empty without --adapt, or
 * if NULL. */
Span forecaster_learned(const Forecaster *forecaster);
/* These two only with --adapt. They trust nothing. */
bool forecaster_has_weights_of(const Forecaster *forecaster, Span learned);
bool forecaster_restore(Forecaster *forecaster, Span learned, Error *error);

/* The readout as adapted so far; the forecaster owns it. */
const Readout *forecaster_readout(const Forecaster *forecaster);

#endif

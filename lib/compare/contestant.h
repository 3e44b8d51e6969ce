/* One of two readouts that are given the same records: how far it missed each one's true values. */
#ifndef ESN_COMPARE_CONTESTANT_H
#define ESN_COMPARE_CONTESTANT_H

#include "forecast/future_feed.h"
#include "online/history.h"

/* Of more horizons, so many are taken at even distances, which keeps a key's memory small. */
enum { MOST_COMPARED_HORIZONS = 24 };

/* Start from {0}. It must not move. */
typedef struct {
    Applier applier;
    FutureFeed future;
    TextOptions text, silent;
    Stepper *stepper;
    RowSink sink;
    const Segment *segment;

    size_t horizon_count, output_count; /* that are compared */
    size_t history_at;                  /* in the sink's bytes, after the forecaster's */
    HistoryShape shape;
    Span key;       /* of the latest record, */
    uint64_t age;   /* and its age; UINT64_MAX if it was in no sequence */
    double *misses; /* [output] for the latest record, or NaN; of a class, 0 or 1 */
} Contestant;

/* `rows_path` gives the known inputs. Close it even if this fails. */
bool contestant_open(Contestant *contestant, const ApplierOptions *options, const TextOptions *text,
                     const char *rows_path, Error *error);
void contestant_close(Contestant *contestant);

static inline const Readout *contestant_readout(const Contestant *contestant)
{
    return &contestant->applier.predictor->readout;
}

/* Adds the columns that it reads, for records_open. */
bool contestant_add_hints(const Contestant *contestant, TextList *wanted, Error *error);
/* After stepper_begin_fed. */
bool contestant_take(Contestant *contestant, Record record, Error *error);

#endif

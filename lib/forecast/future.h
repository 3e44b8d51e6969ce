/* --future: the known inputs of rows that are still to come, found by key and time. */
#ifndef ESN_FORECAST_FUTURE_H
#define ESN_FORECAST_FUTURE_H

#include "flow/keys.h"
#include "forecast/timeline.h"
#include "record/records.h"

#define FUTURE_UNUSED "the readout needs no --known inputs, so %s is not read"

/* {0} is an empty one. */
typedef struct {
    const Spec *spec;
    double step;
    bool timed, keyed;
    KeyTable *keys;
    Buffer rows; /* in order of key and time */
    size_t count;
} Future;

/* A text without `key` serves every key. Free it even if this fails. */
bool future_read(Future *future, const char *path, const Spec *spec, const Timeline *timeline,
                 const Column *key, const TextOptions *text, uint64_t max_memory, Error *error);
double future_bytes(const Future *future);
void future_free(Future *future);

/*
 * Overwrites those of `values`, one for each input, that the key's row nearest to `time` has. In a
 * text without times, that is the key's row `number`, from 1.
 */
void future_fill(const Future *future, Span key, double time, uint64_t number, double *values);

/* The name of a known input that is NaN in `values`, or NULL. */
const char *known_input_missing(const Spec *spec, const double *values);

#endif

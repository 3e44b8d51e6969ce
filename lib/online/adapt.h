/*
 * Recursive least squares with forgetting, from a trained readout.
 *
 * Plain forgetting lets the covariance grow without bound in every direction that the input leaves
 * quiet, and the next disturbance then throws the weights. So each weight in turn is also
 * "observed" to be what it already is, often enough to put back what forgetting takes. That bounds
 * the covariance, and moves no weight. A short memory needs many such observations for each row,
 * but holds few rows, so there a window of those rows takes the covariance's place.
 *
 * A row counts for less the further its miss lies above a standard, which rises while rows miss. So
 * a glitch passes before it is learned, and a lasting change is followed. Keys share the weights,
 * so the better ones set the standard, and one whose recent misses lie above it counts for less
 * too.
 */
#ifndef ESN_ONLINE_ADAPT_H
#define ESN_ONLINE_ADAPT_H

#include "fit/readout.h"

typedef struct Adapter Adapter;

double adapter_memory_bytes(const Readout *readout, double forget);

/* `trained` must outlive it. */
Adapter *adapter_open(const Readout *trained, double forget, Error *error);
void adapter_close(Adapter *adapter);

/* It changes with every adapter_learn. */
const Readout *adapter_readout(const Adapter *adapter);

typedef enum { UPTAKE_NONE, UPTAKE_TAKEN, UPTAKE_REJECTED } Uptake;

/*
 * Teaches one of the readout's parts. `wanted` has a finite value for each of its outputs. `misses`
 * is the key's own number for that part, and starts at 0; without keys it is NULL.
 */
Uptake adapter_learn(Adapter *adapter, size_t part, const void *features, const double *wanted,
                     double *misses);

/* As esn(5) lays them out, and valid until the next adapter_learn. Empty for NULL. */
Span adapter_learned(Adapter *adapter);
Span adapter_lately(const Adapter *adapter);
size_t adapter_learned_bytes(const Adapter *adapter);
/* These trust nothing. After a failed restore, it may only be closed. */
bool adapter_restore(Adapter *adapter, Span learned, Span lately, Error *error);
/* Goes on from `old`, which may then only be closed, without a copy of its covariance. */
bool adapter_succeed(Adapter *adapter, Adapter *old, Error *error);
bool adapter_has_weights_of(const Adapter *adapter, Span learned);

#endif

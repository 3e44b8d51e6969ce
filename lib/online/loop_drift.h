/*
 * How errors add up in a closed loop. Each row that is fed back adds one more miss, and the loop
 * carries all the earlier ones on. How it does so is measured on the model itself: it runs free
 * beside a twin that was nudged once.
 */
#ifndef ESN_ONLINE_LOOP_DRIFT_H
#define ESN_ONLINE_LOOP_DRIFT_H

#include "online/closed_loop.h"

/* Start from {0}. */
typedef struct {
    double *variances; /* [target][row]; the last of each is the most that it can be */
} LoopDrift;

bool loop_drift_measure(LoopDrift *drift, const Spec *spec, const Readout *readout,
                        const ClosedLoop *loop, Error *error);
void loop_drift_free(LoopDrift *drift);

/* The variance that `rows` fed rows add, over that of the target's nearest horizon. */
double loop_drift_after(const LoopDrift *drift, size_t target, double rows);
/* The same where the target is an input that is missing, and strays from the value that is held. */
double held_drift_after(const Readout *readout, size_t target, double rows);

#endif

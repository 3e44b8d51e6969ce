/* What becomes of the keys' states when another readout takes over, at a reload or a restart. */
#ifndef ESN_RESUME_TAKEOVER_H
#define ESN_RESUME_TAKEOVER_H

#include "flow/sink_state.h"

/* Clears what was learned of the last readout's errors. The sink's bytes lie at `sink_at`. */
void takeover_forget_errors(const SinkState *sink, KeyTable *keys, size_t sink_at);

/* Do a key's last time and its clock under the old spec and key mean the same to `stepper`? */
bool takeover_keeps_times(const Stepper *stepper, const Spec *old, const Column *old_key);
/* Starts the key's sequence, to go on after `time`. `clock` is NULL if the old spec had none. */
bool takeover_keep_time(Stepper *stepper, Span key, double time, const StepClock *clock,
                        Error *error);

/* Starts the sequences again from the recent rows, and words how that went, to follow "so". */
bool takeover_warm_up(Stepper *stepper, const SinkState *sink, Error *outcome, Error *error);

#endif

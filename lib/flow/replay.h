/* Takes a stepper's recent rows through its model again, so that a new one needs no washout. */
#ifndef ESN_FLOW_REPLAY_H
#define ESN_FLOW_REPLAY_H

#include "flow/stepper.h"

/*
 * `sink` is a silent twin of the stepper's own, and `*twin` is the stepper that serves it
 * meanwhile. Rows that the model cannot read are left out. The keys' states then go to `stepper`.
 */
bool stepper_replay(Stepper *stepper, const RowSink *sink, Stepper **twin, Error *error);

/* Has the text that `stepper` is reading, as far as can be told, all the columns of `spec`? */
bool stepper_could_read(Stepper *stepper, const Spec *spec, Error *error);

#endif

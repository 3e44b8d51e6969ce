/* Learns the inputs' moments from sample text. */
#ifndef ESN_FLOW_CALIBRATE_H
#define ESN_FLOW_CALIBRATE_H

#include "flow/records.h"
#include "reservoir/spec.h"

/* Makes the spec's inputs from their names as typed. */
bool spec_name_inputs(Spec *spec, const TextList *names, Error *error);

/* Adds one text to the moments. The first also settles what the columns' names refer to. */
bool calibrate_add(Spec *spec, Input *input, const TextOptions *options, Error *error);
/* Refuses an input that had no value. `name` is the text's, for the message. */
bool calibrate_finish(const Spec *spec, const char *name, Error *error);

#endif

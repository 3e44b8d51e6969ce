/* What a sink keeps beyond the reservoirs, as checkpoints and reloads need to know it. */
#ifndef ESN_FLOW_SINK_STATE_H
#define ESN_FLOW_SINK_STATE_H

#include "flow/stepper.h"
#include "online/adapt.h"

/* For esn-run it is {0}. */
typedef struct {
    StateLayout parts; /* of the sink's bytes for each key */
    Adapter *adapter;
    Digest purpose; /* of the outputs and options that give those parts their meaning */
    Digest readout; /* the fingerprint of the readout's file, as it was last read or written */
    /* May be set, to save another state in place of a key's present one. */
    void *(*state_to_save)(void *context, void *key_state);
    /* Calls stepper_replay with a sink that says nothing. NULL if the sink keeps nothing. */
    bool (*warm_up)(void *context, Stepper *stepper, Error *error);
    void *context;
} SinkState;

#endif

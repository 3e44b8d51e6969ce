/* --state: saves and restores every key's state of the reservoir. */
#ifndef ESN_FLOW_CHECKPOINT_H
#define ESN_FLOW_CHECKPOINT_H

#include "flow/state_file.h"
#include "flow/stepper.h"
#include "online/adapt.h"

/* What esn-apply keeps beyond the reservoirs. For esn-run it is {0}. */
typedef struct {
    StateLayout parts; /* of the sink's bytes for each key */
    Adapter *adapter;
    Digest purpose; /* of the outputs and options that give those parts their meaning */
    Digest readout;
    /* May be set, to save another state in place of a key's present one. */
    void *(*state_to_save)(void *context, void *key_state);
    void *context;
} CheckpointExtras;

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    const char *path;
    const Spec *spec;
    const Column *key;

    KeyTable *key_table;
    const CheckpointExtras *extras;
    const Reporter *reporter;
    bool key_optional; /* as in StepperOptions */

    StateFile file;
} Checkpoint;

/* Takes the lock, and fills the key states from the file if there is one. */
bool checkpoint_open(Checkpoint *checkpoint, Error *error);
void checkpoint_close(Checkpoint *checkpoint);

#endif

/* --state: saves and restores every key's state, in a file that one process at a time may use. */
#ifndef ESN_FLOW_CHECKPOINT_H
#define ESN_FLOW_CHECKPOINT_H

#include "base/output.h"
#include "flow/stepper.h"
#include "online/adapt.h"

/* What esn-apply keeps beyond the reservoirs. For esn-run it is {0}. */
typedef struct {
    StateLayout parts; /* of the sink's bytes for each key */
    Adapter *adapter;
    Digest purpose; /* of the outputs and options that give those parts their meaning */
    Digest readout;
} CheckpointExtras;

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    const char *path;
    const Spec *spec;
    const Column *key;

    KeyTable *key_table;
    const CheckpointExtras *extras;
    const Reporter *reporter;

    int lock_fd;
    Output pending;
} Checkpoint;

/* Takes the lock, and fills the key states from the file if there is one. */
bool checkpoint_open(Checkpoint *checkpoint, Error *error);
/* Saving has two steps, so that the file is replaced only once the output is safe. */
bool checkpoint_prepare(Checkpoint *checkpoint, Error *error);
bool checkpoint_commit(Checkpoint *checkpoint, Error *error);
void checkpoint_close(Checkpoint *checkpoint);

#endif

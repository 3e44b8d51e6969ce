/* --state: saves and restores every key's state, the recent rows and what the reader has learned.
 */
#ifndef ESN_RESUME_CHECKPOINT_H
#define ESN_RESUME_CHECKPOINT_H

#include "flow/sink_state.h"
#include "resume/state_file.h"

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    const char *path;
    Stepper *stepper;
    const SinkState *sink;
    uint64_t max_memory;

    StateFile file;
} Checkpoint;

/* Takes the lock, and fills the key states from the file if there is one. Close `file`. */
bool checkpoint_open(Checkpoint *checkpoint, Error *error);
/* What a save fills before it writes. */
size_t checkpoint_staging_bytes(const Checkpoint *checkpoint);

#endif

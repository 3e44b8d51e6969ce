/* Checkpoints: the spec, a description, and tagged parts: each key's, then those that all share. */
#ifndef ESN_FORMAT_CHECKPOINT_FILE_H
#define ESN_FORMAT_CHECKPOINT_FILE_H

#include "base/state_layout.h"
#include "format/container.h"
#include "reservoir/spec.h"

#define TAG_AGE "AGE."
#define TAG_BACKLOG "WAIT"
#define TAG_LEARNED "RLS."
#define TAG_LATELY "RLS+"
#define TAG_READER "TEXT"
#define TAG_ROWS "ROWS"

typedef struct {
    Digest purpose; /* of the outputs and options that the forecast's parts serve */
    Digest readout; /* the fingerprint of the readout that was in use */
    Column key;
    uint64_t key_count;
    StateLayout each, shared;
} CheckpointHead;

/* Then each key, and then the end. A state is laid out as the head says. */
bool checkpoint_write_head(FrameWriter *writer, const Spec *spec, const CheckpointHead *head,
                           Error *error);
bool checkpoint_write_key(FrameWriter *writer, const CheckpointHead *head, Span key,
                          const void *state, Error *error);
/* The shared parts in the head's order, among which empty ones may lie. */
bool checkpoint_write_end(FrameWriter *writer, const Span *shared, size_t count, Error *error);

/* After the container's head and the spec. The caller frees `head->key`, even after a failure. */
bool checkpoint_read_head(FrameReader *reader, const Spec *spec, CheckpointHead *head,
                          Error *error);
/* The key comes first, so that its state can be given a home. It lasts until the next read. */
bool checkpoint_read_key(FrameReader *reader, Span *key, Error *error);
/*
 * These fill the parts of `state` that the file has under the same tag and size, and leave the
 * others alone. What is not wanted is checked and dropped.
 */
bool checkpoint_read_state(FrameReader *reader, const CheckpointHead *head,
                           const StateLayout *wanted, void *state, Error *error);
bool checkpoint_read_end(FrameReader *reader, const CheckpointHead *head, const StateLayout *wanted,
                         void *state, Error *error);

#endif

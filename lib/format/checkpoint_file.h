/* Checkpoints: the spec, a description, each key's lane, and what --adapt has learned. */
#ifndef ESN_FORMAT_CHECKPOINT_FILE_H
#define ESN_FORMAT_CHECKPOINT_FILE_H

#include "format/container.h"
#include "model/spec.h"

typedef struct {
    Digest purpose; /* of what the lanes' receiver parts mean */
    Digest readout; /* the fingerprint of the readout that `learned` started from */
    Column key;
    uint64_t lane_count, receiver_bytes, learned_bytes;
    size_t input_count, state_bytes; /* follow from the spec */
} CheckpointHead;

/* Where a lane's parts lie in memory. Reading into a NULL part checks and drops it. */
typedef struct {
    uint64_t next_age;
    double time;
    double *held, *feedback; /* input_count each */
    void *state, *receiver;
} CheckpointLane;

/* Also fills in what follows from the spec. */
bool checkpoint_write_head(FrameWriter *writer, const Spec *spec, CheckpointHead *head,
                           Error *error);
bool checkpoint_write_lane(FrameWriter *writer, const CheckpointHead *head, Span key,
                           const CheckpointLane *lane, Error *error);
bool checkpoint_write_end(FrameWriter *writer, Span learned, Error *error);

/* After the container's head and the spec. The caller frees `head->key`, even after a failure. */
bool checkpoint_read_head(FrameReader *reader, const Spec *spec, CheckpointHead *head,
                          Error *error);
/* The key comes first, so that the caller can find the lane a home. It is valid until the next
 * read. */
bool checkpoint_read_key(FrameReader *reader, Span *key, Error *error);
bool checkpoint_read_lane(FrameReader *reader, const CheckpointHead *head, CheckpointLane *lane,
                          Error *error);
/* `learned` has room for head->learned_bytes, or is NULL. */
bool checkpoint_read_end(FrameReader *reader, const CheckpointHead *head, void *learned,
                         Error *error);

#endif

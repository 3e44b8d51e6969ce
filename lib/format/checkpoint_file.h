/* Checkpoints: the spec, a description, each key's key state, and what --adapt has learned. */
#ifndef ESN_FORMAT_CHECKPOINT_FILE_H
#define ESN_FORMAT_CHECKPOINT_FILE_H

#include "format/container.h"
#include "reservoir/spec.h"

typedef struct {
    Digest purpose; /* of what the key states' receiver parts mean */
    Digest readout; /* the fingerprint of the readout that `learned` started from */
    Column key;
    uint64_t key_count, receiver_bytes, learned_bytes;
    size_t input_count, state_bytes; /* follow from the spec */
} CheckpointHead;

/* Where a key state's parts lie in memory. Reading into a NULL part checks and drops it. */
typedef struct {
    uint64_t next_age;
    double time;
    double *held, *feedback; /* input_count each */
    void *state, *receiver;
} CheckpointKeyState;

/* Also fills in what follows from the spec. */
bool checkpoint_write_head(FrameWriter *writer, const Spec *spec, CheckpointHead *head,
                           Error *error);
bool checkpoint_write_key_state(FrameWriter *writer, const CheckpointHead *head, Span key,
                                const CheckpointKeyState *key_state, Error *error);
bool checkpoint_write_end(FrameWriter *writer, Span learned, Error *error);

/* After the container's head and the spec. The caller frees `head->key`, even after a failure. */
bool checkpoint_read_head(FrameReader *reader, const Spec *spec, CheckpointHead *head,
                          Error *error);
/* The key comes first, so that the caller can find the key state a home. It is valid until the next
 * read. */
bool checkpoint_read_key(FrameReader *reader, Span *key, Error *error);
bool checkpoint_read_key_state(FrameReader *reader, const CheckpointHead *head,
                               CheckpointKeyState *key_state, Error *error);
/* `learned` has room for head->learned_bytes, or is NULL. */
bool checkpoint_read_end(FrameReader *reader, const CheckpointHead *head, void *learned,
                         Error *error);

#endif

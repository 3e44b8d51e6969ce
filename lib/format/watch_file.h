/* esn-watch's checkpoints: a description, then for each key a frame, and one for each column. */
#ifndef ESN_FORMAT_WATCH_FILE_H
#define ESN_FORMAT_WATCH_FILE_H

#include "base/names.h"
#include "format/container.h"

#define FRAME_SENSOR "SENS"
#define FRAME_CHANNEL "CHAN"

/* Start from {0}. */
typedef struct {
    uint64_t key_count;
    double clock;
    bool timed;
    Column key;
    TextList columns;
    Buffer reading; /* a ReaderMemory's */
} WatchHead;

/* Then each key, and then container_write_end. */
bool watch_file_write_head(FrameWriter *writer, const WatchHead *head, Error *error);
/* The caller adds the key's own state and ends the frame. Then come `channels` more. */
Buffer *watch_file_begin_key(FrameWriter *writer, Span key, uint32_t channels);

/* Free the head even after a failure. */
bool watch_file_read_head(FrameReader *reader, WatchHead *head, Error *error);
/* `key` and `state` last until the next read. */
bool watch_file_read_key(FrameReader *reader, Span *key, uint32_t *channels, Cursor *state,
                         Error *error);
bool watch_file_read_channel(FrameReader *reader, Cursor *state, Error *error);
bool watch_file_read_end(FrameReader *reader, Error *error);
void watch_head_free(WatchHead *head);

#endif

/* The container that all our binary files share: typed, checksummed frames. See esn(5). */
#ifndef ESN_FORMAT_CONTAINER_H
#define ESN_FORMAT_CONTAINER_H

#include "base/bytes.h"
#include "base/digest.h"
#include "base/input.h"
#include "base/output.h"

/*
 * The newest version of each kind of file. Its reader takes every version up to that, and its
 * writer uses the oldest that can hold the content. Checkpoints are tagged parts, so at least 2.
 */
enum {
    SPEC_VERSION = 2,
    STREAM_VERSION = 2,
    READOUT_VERSION = 2,
    SUMS_VERSION = 2,
    CHECKPOINT_VERSION = 2,
    GRID_VERSION = 1,
    WATCH_VERSION = 1
};

typedef enum {
    FILE_SPEC = 1,
    FILE_STREAM,
    FILE_READOUT,
    FILE_SUMS,
    FILE_CHECKPOINT,
    FILE_GRID,
    FILE_WATCH,
} FileKind;

/* "spec", "stream" and so on. */
const char *file_kind_name(FileKind kind);

/* A frame's type is four bytes, written here as a string. */
typedef const char *FrameType;

#define FRAME_DATA "DATA"
#define FRAME_END "END."

/* A frame is built in the output's buffer, between frame_begin and frame_end. */
typedef struct {
    Output *output;
    size_t frame_start;
    uint32_t version; /* as its head gave it */
} FrameWriter;

Buffer *frame_begin(FrameWriter *writer, FrameType type);
bool frame_end(FrameWriter *writer, Error *error);
bool container_write_head(FrameWriter *writer, FileKind kind, uint32_t version, Error *error);
bool container_write_end(FrameWriter *writer, Error *error);
/* `rows` runs of `row_bytes`, `stride_bytes` apart, packed into DATA frames of bounded length. */
bool container_write_array(FrameWriter *writer, const void *data, size_t rows, size_t row_bytes,
                           size_t stride_bytes, Error *error);

/* Errors from here on name the file and the remedy. */
typedef struct {
    Input *input;
    Hasher *hasher;   /* if set, it sees every frame that is read */
    Buffer *copy;     /* if set, it keeps them */
    uint32_t version; /* from the head */
} FrameReader;

/* What comes next: one of our binary files, something else, or nothing (READ_END)? */
ReadStatus container_ahead(Input *input, bool *binary, Error *error);
/* The kind of the file that comes next, which is not consumed. Text is an error. */
bool container_peek_kind(Input *input, const char *expected, FileKind *kind, Error *error);
bool container_read_head(FrameReader *reader, FileKind kind, Error *error);
/* Is the next frame of this type? */
bool frame_next_is(FrameReader *reader, FrameType type, bool *matches, Error *error);
/* The next frame, of this type unless that is NULL. The payload is aligned to 8, until the next
 * read. */
bool frame_read(FrameReader *reader, FrameType type, size_t longest, Cursor *payload, Error *error);
/* With NULL `data` the array is checked and dropped. */
bool container_read_array(FrameReader *reader, void *data, size_t rows, size_t row_bytes,
                          size_t stride_bytes, Error *error);
bool container_read_end(FrameReader *reader, Error *error);
/* For files that cannot be concatenated. */
bool container_expect_nothing_more(Input *input, Error *error);

/* Fails with "FILE: damaged (WHAT); ...". */
bool container_damaged(const FrameReader *reader, const char *what, Error *error);

#endif

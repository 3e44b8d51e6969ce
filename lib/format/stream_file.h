/* The state stream. Each row is a frame of its own, so the bytes never depend on when rows came. */
#ifndef ESN_FORMAT_STREAM_FILE_H
#define ESN_FORMAT_STREAM_FILE_H

#include "format/container.h"
#include "format/row.h"
#include "reservoir/block.h"

/* Comes before the rows of each text. */
typedef struct {
    bool keyed;
    Span key_name;
    Span layout; /* as lib/text encodes it */
} StreamText;

typedef struct {
    FrameWriter frames;
    size_t feature_bytes;
    uint64_t rows;
} StreamWriter;

bool stream_write_start(StreamWriter *writer, Output *output, const Spec *spec, Error *error);
bool stream_write_text(StreamWriter *writer, const StreamText *text, Error *error);
bool stream_write_row(StreamWriter *writer, const Row *row, Error *error);
bool stream_write_end(StreamWriter *writer, bool interrupted, Error *error);

typedef struct {
    FrameReader frames;
    size_t feature_bytes;
    uint64_t rows;
    bool has_text;
    bool interrupted; /* known at the end */
} StreamReader;

typedef struct {
    bool is_text;
    StreamText text;
    Row row;
} StreamItem;

/* `spec` and `owner` are as for spec_read_or_match. */
bool stream_read_start(StreamReader *reader, Input *input, uint64_t max_memory, Spec *spec,
                       const char *owner, Error *error);
/* READ_END at the end frame. The item is valid until the next read. */
ReadStatus stream_read_next(StreamReader *reader, StreamItem *item, Error *error);

#endif

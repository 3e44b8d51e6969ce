/* esn-resample's checkpoints: a description, the columns, and each key's step under way. */
#ifndef ESN_FORMAT_GRID_FILE_H
#define ESN_FORMAT_GRID_FILE_H

#include "base/limits.h"
#include "format/container.h"
#include "text/layout.h"

/* Start from {0}. */
typedef struct {
    int64_t every; /* microseconds */
    TextFormat format;
    bool absolute, by_name, wrote_rows;
    Column key;
    Buffer measurement; /* that all points of line protocol had */
    Buffer reading;     /* what the reader has learned */
    uint64_t key_count;
    TextList columns;
    uint8_t hows[MAX_COLUMNS], contents[MAX_COLUMNS];
} GridHead;

/* Then each key, and then container_write_end. */
bool grid_file_write_head(FrameWriter *writer, const GridHead *head, Error *error);
/* The caller adds the step under way, and ends the frame. */
Buffer *grid_file_begin_key(FrameWriter *writer, Span key);

/* Free the head even after a failure. */
bool grid_file_read_head(FrameReader *reader, GridHead *head, Error *error);
/* Both last until the next read. */
bool grid_file_read_key(FrameReader *reader, Span *key, Cursor *step, Error *error);
bool grid_file_read_end(FrameReader *reader, Error *error);
void grid_head_free(GridHead *head);

#endif

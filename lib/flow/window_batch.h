/* Gathers rows of the window kind, so that one matrix product makes the units of them all. */
#ifndef ESN_FLOW_WINDOW_BATCH_H
#define ESN_FLOW_WINDOW_BATCH_H

#include "format/stream_file.h"
#include "reservoir/reservoir.h"

enum { MOST_BATCHED_ROWS = 32 };

/* Start from {0}. */
typedef struct {
    const Spec *spec;
    StreamWriter *writer;
    Reservoir *reservoir;
    size_t window_at, window_bytes, feature_bytes, feature_stride, capacity;
    char *windows, *features;
    Buffer texts; /* each row's key, then its record */
    Row rows[MOST_BATCHED_ROWS];
    void *units[MOST_BATCHED_ROWS];
    size_t row_count, window_count;
} WindowBatch;

/* Is it the window kind, with rows small enough for several to share the cache? */
bool window_batch_suits(const Spec *spec);

bool window_batch_open(WindowBatch *batch, const Spec *spec, StreamWriter *writer, Error *error);
void window_batch_close(WindowBatch *batch);

/* Copies the row, whose features are the whole state after a deferred step, and drains when the
 * batch is full. */
bool window_batch_add(WindowBatch *batch, const Row *row, Error *error);
/* Finishes and writes the rows so far. */
bool window_batch_drain(WindowBatch *batch, Error *error);

#endif

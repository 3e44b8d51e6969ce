#include "flow/window_batch.h"

#include "base/memory.h"
#include "flow/stepper.h"

enum { BATCH_BYTES = 256 * 1024, MOST_ROWS = 32 };

struct WindowBatch {
    const Spec *spec;
    StreamWriter *writer;
    Reservoir *reservoir;
    size_t window_bytes, feature_stride, capacity;
    char *windows, *features;
    Buffer texts; /* each row's key, then its record */
    Row rows[MOST_ROWS];
    void *units[MOST_ROWS];
    size_t row_count, window_count;
};

static size_t rows_that_fit(const Spec *spec)
{
    return min_size(MOST_ROWS, BATCH_BYTES / reservoir_state_bytes(spec));
}

bool window_batch_suits(const Spec *spec)
{
    return reservoir_window_bytes(spec) > 0 && rows_that_fit(spec) > 1;
}

WindowBatch *window_batch_open(const Spec *spec, StreamWriter *writer, Error *error)
{
    WindowBatch *batch = allocate(1, sizeof *batch, error);
    if (!batch)
        return NULL;
    *batch = (WindowBatch){spec, writer, .window_bytes = reservoir_window_bytes(spec),
                           .feature_stride = round_up(spec_feature_bytes(spec), VECTOR_BYTES),
                           .capacity = rows_that_fit(spec)};
    if ((batch->reservoir = reservoir_open(spec, error)) &&
        (batch->windows = allocate_vectors(batch->capacity, batch->window_bytes, error)) &&
        (batch->features = allocate_vectors(batch->capacity, batch->feature_stride, error)))
        return batch;
    window_batch_close(batch);
    return NULL;
}

void window_batch_close(WindowBatch *batch)
{
    if (!batch)
        return;
    if (batch->reservoir)
        reservoir_close(batch->reservoir);
    free(batch->windows);
    free(batch->features);
    buffer_free(&batch->texts);
    free(batch);
}

bool window_batch_add(WindowBatch *batch, const Row *row, Error *error)
{
    Row *copy = &batch->rows[batch->row_count++];
    *copy = *row;
    buffer_add_span(&batch->texts, row->key);
    buffer_add_span(&batch->texts, row->record);
    if (row->window) {
        size_t index = batch->window_count++;
        size_t unit_bytes =
            batch->spec->recipe.units * precision_bytes(batch->spec->recipe.precision);
        char *features = batch->features + index * batch->feature_stride;
        memcpy(batch->windows + index * batch->window_bytes, row->window, batch->window_bytes);
        memcpy(features + unit_bytes, (const char *)row->features + unit_bytes,
               spec_feature_bytes(batch->spec) - unit_bytes);
        copy->features = batch->units[index] = features;
    }
    bool full = batch->row_count == batch->capacity || batch->texts.length >= BATCH_BYTES;
    return !full || window_batch_drain(batch, error);
}

bool window_batch_drain(WindowBatch *batch, Error *error)
{
    bool ok =
        buffer_check(&batch->texts, error) &&
        (batch->window_count == 0 ||
         reservoir_expand(batch->reservoir, batch->windows, batch->window_count, batch->units) ||
         stepper_diverged(batch->spec, error));
    Cursor texts = {.rest = buffer_span(&batch->texts)};
    for (Row *row = batch->rows; ok && row < batch->rows + batch->row_count; row++) {
        row->key = take_span(&texts, row->key.length);
        row->record = take_span(&texts, row->record.length);
        ok = stream_write_row(batch->writer, row, error);
    }
    batch->row_count = batch->window_count = batch->texts.length = 0;
    return ok;
}

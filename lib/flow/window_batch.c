#include "flow/window_batch.h"

#include "base/memory.h"

enum { BATCH_BYTES = 256 * 1024 };

static size_t rows_that_fit(const Spec *spec)
{
    return min_size(MOST_BATCHED_ROWS, BATCH_BYTES / reservoir_state_bytes(spec));
}

bool window_batch_suits(const Spec *spec)
{
    return spec->recipe.kind == KIND_WINDOW && !recipe_pools(&spec->recipe) &&
           rows_that_fit(spec) > 1;
}

bool window_batch_open(WindowBatch *batch, const Spec *spec, StreamWriter *writer, Error *error)
{
    Block units = spec_blocks(spec).at[BLOCK_UNITS];
    size_t element_bytes = precision_bytes(spec->recipe.precision);
    *batch = (WindowBatch){spec,
                           writer,
                           .window_at = units.first_hidden * element_bytes,
                           .window_bytes = units.size.hidden * element_bytes,
                           .feature_bytes = spec_feature_bytes(spec),
                           .feature_stride = round_up(spec_feature_bytes(spec), VECTOR_BYTES),
                           .capacity = rows_that_fit(spec)};
    return (batch->reservoir = reservoir_open(spec, error)) &&
           (batch->windows = allocate_vectors(batch->capacity, batch->window_bytes, error)) &&
           (batch->features = allocate_vectors(batch->capacity, batch->feature_stride, error));
}

void window_batch_close(WindowBatch *batch)
{

    reservoir_close(batch->reservoir);
    free(batch->windows);
    free(batch->features);
    buffer_free(&batch->texts);
}

bool window_batch_add(WindowBatch *batch, const Row *row, Error *error)
{
    Row *copy = &batch->rows[batch->row_count++];
    *copy = *row;
    buffer_add_span(&batch->texts, row->key);
    buffer_add_span(&batch->texts, row->record);
    if (row->features) {
        size_t index = batch->window_count++;
        char *features = batch->features + index * batch->feature_stride;
        memcpy(batch->windows + index * batch->window_bytes,
               (const char *)row->features + batch->window_at, batch->window_bytes);
        memcpy(features, row->features, batch->feature_bytes);
        copy->features = batch->units[index] = features;
    }
    bool full = batch->row_count == batch->capacity || batch->texts.length >= BATCH_BYTES;
    return !full || window_batch_drain(batch, error);
}

bool window_batch_drain(WindowBatch *batch, Error *error)
{
    bool ok = buffer_check(&batch->texts, error) &&
              (batch->window_count == 0 ||
               units_expand(reservoir_units(batch->reservoir), batch->windows, batch->window_count,
                            batch->units) ||
               reservoir_diverged(batch->spec, error));
    Cursor texts = {.rest = buffer_span(&batch->texts)};
    for (Row *row = batch->rows; ok && row < batch->rows + batch->row_count; row++) {
        row->key = take_span(&texts, row->key.length);
        row->record = take_span(&texts, row->record.length);
        ok = stream_write_row(batch->writer, row, error);
    }
    batch->row_count = batch->window_count = batch->texts.length = 0;
    return ok;
}

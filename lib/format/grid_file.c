#include "format/grid_file.h"

#include "clock/duration.h"
#include "detect/reader_memory.h"
#include "format/shared_frames.h"

enum { MOST_KEY_FRAME_BYTES = 1 << 20 };

bool grid_file_write_head(FrameWriter *writer, const GridHead *head, Error *error)
{
    if (!container_write_head(writer, FILE_GRID, 1, error))
        return false;
    Buffer *out = frame_begin(writer, "GRID");
    put_u64(out, (uint64_t)head->every);
    put_u64(out, head->key_count);
    put_u32(out, (uint32_t)head->columns.count);
    put_u32(out, head->format);
    put_u32(out, head->absolute);
    put_u32(out, head->by_name);
    put_u32(out, head->wrote_rows);
    put_text(out, buffer_span(&head->measurement));
    put_column(out, &head->key);
    bool ok = frame_end(writer, error);
    for (size_t i = 0; ok && i < head->columns.count; i++) {
        out = frame_begin(writer, "VALU");
        put_u32(out, head->hows[i]);
        put_u32(out, head->contents[i]);
        put_text(out, span_of(head->columns.items[i]));
        ok = frame_end(writer, error);
    }
    buffer_add_span(frame_begin(writer, "TEXT"), buffer_span(&head->reading));
    return ok && frame_end(writer, error);
}

Buffer *grid_file_begin_key(FrameWriter *writer, Span key)
{
    Buffer *out = frame_begin(writer, "STEP");
    put_text(out, key);
    return out;
}

static bool read_column(FrameReader *reader, GridHead *head, Error *error)
{
    Cursor in;
    if (!frame_read(reader, "VALU", SMALL_FRAME_BYTES, &in, error))
        return false;
    head->hows[head->columns.count] = (uint8_t)take_at_most(&in, UINT8_MAX);
    head->contents[head->columns.count] = (uint8_t)take_at_most(&in, UINT8_MAX);
    Span name = take_name(&in);
    return cursor_done(&in) ? text_list_add(&head->columns, name, error)
                            : container_damaged(reader, "a column is malformed", error);
}

bool grid_file_read_head(FrameReader *reader, GridHead *head, Error *error)
{
    Cursor in;
    if (!container_read_head(reader, FILE_GRID, error) ||
        !frame_read(reader, "GRID", SMALL_FRAME_BYTES, &in, error))
        return false;
    head->every = (int64_t)take_u64(&in);
    head->key_count = take_u64(&in);
    uint32_t count = take_at_most(&in, MAX_COLUMNS);
    head->format = (TextFormat)take_at_most(&in, FORMAT_COUNT - 1);
    head->absolute = take_at_most(&in, 1);
    head->by_name = take_at_most(&in, 1);
    head->wrote_rows = take_at_most(&in, 1);
    buffer_add_span(&head->measurement, take_name(&in));
    bool ok = buffer_check(&head->measurement, error) && take_column(&in, &head->key, error) &&
              ((cursor_done(&in) && head->every > 0 && head->every <= MOST_MICROS) ||
               container_damaged(reader, "the grid's description is malformed", error));
    while (ok && head->columns.count < count)
        ok = read_column(reader, head, error);
    bool has_reading = false;
    if (!ok || !frame_next_is(reader, "TEXT", &has_reading, error) ||
        (has_reading && !frame_read(reader, "TEXT", MAX_READER_MEMORY_BYTES, &in, error)))
        return false;
    buffer_add_span(&head->reading, in.rest);
    return buffer_check(&head->reading, error);
}

bool grid_file_read_key(FrameReader *reader, Span *key, Cursor *step, Error *error)
{
    if (!frame_read(reader, "STEP", MOST_KEY_FRAME_BYTES, step, error))
        return false;
    *key = take_text(step, MAX_NAME_BYTES);
    return !step->failed || container_damaged(reader, "a key is malformed", error);
}

bool grid_file_read_end(FrameReader *reader, Error *error)
{
    return container_read_end(reader, error) && container_expect_nothing_more(reader->input, error);
}

void grid_head_free(GridHead *head)
{
    buffer_free(&head->measurement);
    buffer_free(&head->reading);
    column_free(&head->key);
    text_list_free(&head->columns);
}

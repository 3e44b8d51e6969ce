#include "format/watch_file.h"

#include "detect/reader_memory.h"
#include "format/shared_frames.h"

enum { MOST_NAMES_BYTES = MAX_COLUMNS * (MAX_NAME_BYTES + 4) + 4 };

bool watch_file_write_head(FrameWriter *writer, const WatchHead *head, Error *error)
{
    if (!container_write_head(writer, FILE_WATCH, 1, error))
        return false;
    Buffer *out = frame_begin(writer, "WTCH");
    put_u64(out, head->key_count);
    put_f64(out, head->clock);
    put_u32(out, head->timed);
    put_column(out, &head->key);
    put_text_list(out, &head->columns);
    if (!frame_end(writer, error))
        return false;
    buffer_add_span(frame_begin(writer, "TEXT"), buffer_span(&head->reading));
    return frame_end(writer, error);
}

Buffer *watch_file_begin_key(FrameWriter *writer, Span key, uint32_t channels)
{
    Buffer *out = frame_begin(writer, FRAME_SENSOR);
    put_text(out, key);
    put_u32(out, channels);
    return out;
}

bool watch_file_read_head(FrameReader *reader, WatchHead *head, Error *error)
{
    Cursor in;
    if (!container_read_head(reader, FILE_WATCH, error) ||
        !frame_read(reader, "WTCH", SMALL_FRAME_BYTES + MOST_NAMES_BYTES, &in, error))
        return false;
    head->key_count = take_u64(&in);
    head->clock = take_between(&in, 0, 1e300);
    head->timed = take_at_most(&in, 1);
    if (!take_column(&in, &head->key, error) ||
        !take_text_list(&in, MAX_COLUMNS, &head->columns, error))
        return false;
    if (!cursor_done(&in))
        return container_damaged(reader, "the description is malformed", error);
    if (!frame_read(reader, "TEXT", MAX_READER_MEMORY_BYTES, &in, error))
        return false;
    buffer_add_span(&head->reading, in.rest);
    return buffer_check(&head->reading, error);
}

bool watch_file_read_key(FrameReader *reader, Span *key, uint32_t *channels, Cursor *state,
                         Error *error)
{
    if (!frame_read(reader, FRAME_SENSOR, SMALL_FRAME_BYTES, state, error))
        return false;
    *key = take_text(state, MAX_NAME_BYTES);
    *channels = take_at_most(state, MAX_COLUMNS);
    return !state->failed || container_damaged(reader, "a key is malformed", error);
}

bool watch_file_read_channel(FrameReader *reader, Cursor *state, Error *error)
{
    return frame_read(reader, FRAME_CHANNEL, SMALL_FRAME_BYTES, state, error);
}

bool watch_file_read_end(FrameReader *reader, Error *error)
{
    return container_read_end(reader, error) && container_expect_nothing_more(reader->input, error);
}

void watch_head_free(WatchHead *head)
{
    column_free(&head->key);
    text_list_free(&head->columns);
    buffer_free(&head->reading);
}

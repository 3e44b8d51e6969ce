#include "format/stream_file.h"

#include "base/limits.h"
#include "format/spec_file.h"
#include "text/chunk.h"

#define ROW "ROW."
#define TEXT "TEXT"

enum { TEXT_FRAME_BYTES = 8 * MAX_RECORD_BYTES, END_FRAME_BYTES = 12 };

/* As it lies at the start of a row's frame. */
typedef struct {
    uint64_t age, line;
    uint32_t role, key_length;
} RowHead;

bool stream_write_start(StreamWriter *writer, Output *output, const Spec *spec, Error *error)
{
    *writer = (StreamWriter){.frames.output = output, .feature_bytes = spec_feature_bytes(spec)};
    return container_write_head(&writer->frames, FILE_STREAM, spec->every > 0 ? 2 : 1, error) &&
           spec_write(output, spec, error);
}

bool stream_write_text(StreamWriter *writer, const StreamText *text, Error *error)
{
    Buffer *out = frame_begin(&writer->frames, TEXT);
    put_u32(out, text->keyed);
    put_text(out, text->key_name);
    buffer_add_span(out, text->layout);
    return frame_end(&writer->frames, error);
}

bool stream_write_row(StreamWriter *writer, const Row *row, Error *error)
{
    Buffer *out = frame_begin(&writer->frames, ROW);
    RowHead head = {row->age, row->line, row->role, (uint32_t)row->key.length};
    buffer_add(out, &head, sizeof head);
    if (row->features)
        buffer_add_short(out, (Span){row->features, writer->feature_bytes});
    buffer_add_short(out, row->key);
    buffer_add_short(out, row->record);
    writer->rows++;
    return frame_end(&writer->frames, error);
}

bool stream_write_end(StreamWriter *writer, bool interrupted, Error *error)
{
    Buffer *out = frame_begin(&writer->frames, FRAME_END);
    put_u64(out, writer->rows);
    put_u32(out, interrupted);
    return frame_end(&writer->frames, error);
}

bool stream_read_start(StreamReader *reader, Input *input, uint64_t max_memory, Spec *spec,
                       const char *owner, Error *error)
{
    *reader = (StreamReader){.frames.input = input};
    if (!container_read_head(&reader->frames, FILE_STREAM, error) ||
        !spec_read_or_match(&reader->frames, max_memory, spec, owner, error))
        return false;
    reader->feature_bytes = spec_feature_bytes(spec);
    return true;
}

static bool read_row(StreamReader *reader, Row *row, Error *error)
{
    size_t longest = sizeof(RowHead) + reader->feature_bytes + MAX_NAME_BYTES + MAX_RECORD_BYTES;
    Cursor in;
    if (!frame_read(&reader->frames, ROW, longest, &in, error))
        return false;
    RowHead head;
    take_bytes(&in, &head, sizeof head);
    *row = (Row){.role = head.role, .age = head.age, .line = head.line};
    if (head.role == ROW_STEPPED)
        row->features = take_span(&in, reader->feature_bytes).text;
    row->key = take_span(&in, head.key_length);
    row->record = in.rest;
    reader->rows++;
    bool sound = !in.failed && reader->has_text &&
                 head.role <= (reader->frames.version > 1 ? ROW_PASSED : ROW_FOREIGN) &&
                 head.key_length <= MAX_NAME_BYTES && row->record.length <= MAX_RECORD_BYTES;
    return sound || container_damaged(&reader->frames, "a row is malformed", error);
}

static bool read_text(StreamReader *reader, StreamText *text, Error *error)
{
    Cursor in;
    if (!frame_read(&reader->frames, TEXT, TEXT_FRAME_BYTES, &in, error))
        return false;
    text->keyed = take_at_most(&in, 1);
    text->key_name = take_text(&in, MAX_NAME_BYTES);
    text->layout = in.rest;
    reader->has_text = true;
    return !in.failed || container_damaged(&reader->frames, "a layout is malformed", error);
}

static bool read_end(StreamReader *reader, Error *error)
{
    bool is_end = false;
    Cursor in;
    if (!frame_next_is(&reader->frames, FRAME_END, &is_end, error))
        return false;
    if (!is_end)
        return container_damaged(&reader->frames, "neither a row nor an end frame comes next",
                                 error);
    if (!frame_read(&reader->frames, FRAME_END, END_FRAME_BYTES, &in, error))
        return false;
    uint64_t rows = take_u64(&in);
    reader->interrupted = take_at_most(&in, 1);
    return (cursor_done(&in) && rows == reader->rows) ||
           container_damaged(&reader->frames, "rows are missing or repeated", error);
}

ReadStatus stream_read_next(StreamReader *reader, StreamItem *item, Error *error)
{
    bool is_row = false;
    item->is_text = false;
    if (!frame_next_is(&reader->frames, ROW, &is_row, error))
        return READ_FAILED;
    if (is_row)
        return read_row(reader, &item->row, error) ? READ_OK : READ_FAILED;
    if (!frame_next_is(&reader->frames, TEXT, &item->is_text, error))
        return READ_FAILED;
    if (item->is_text)
        return read_text(reader, &item->text, error) ? READ_OK : READ_FAILED;
    return read_end(reader, error) ? READ_END : READ_FAILED;
}

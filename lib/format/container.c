#include "format/container.h"

#include "base/checksum.h"
#include "base/memory.h"

#define HEAD                                                                                       \
    "\x89"                                                                                         \
    "ESN"

enum {
    TYPE_BYTES = 4,
    PREFIX_BYTES = 8, /* type and length */
    CHECKSUM_BYTES = 4,
    HEAD_PAYLOAD_BYTES = 8,
    DATA_BYTES = 1 << 16,
};

static const struct {
    const char *name;
    const char *source;
    uint32_t newest;
} kinds[] = {
    [FILE_SPEC] = {"spec", "esn-gen", SPEC_VERSION},
    [FILE_STREAM] = {"stream", "esn-run", STREAM_VERSION},
    [FILE_READOUT] = {"readout", "esn-fit or esn-tune", READOUT_VERSION},
    [FILE_SUMS] = {"sums", "esn-fit --sums", SUMS_VERSION},
    [FILE_CHECKPOINT] = {"checkpoint", "--state", CHECKPOINT_VERSION},
    [FILE_GRID] = {"grid", "esn-resample --state", GRID_VERSION},
    [FILE_WATCH] = {"watch", "esn-watch --state", WATCH_VERSION},
};

const char *file_kind_name(FileKind kind)
{
    return kinds[kind].name;
}

/* Whole frames are multiples of 8, so that payloads stay aligned in a read buffer. */
static size_t frame_bytes(size_t payload_bytes)
{
    return round_up(PREFIX_BYTES + payload_bytes + CHECKSUM_BYTES, 8);
}

Buffer *frame_begin(FrameWriter *writer, FrameType type)
{
    Buffer *buffer = &writer->output->buffer;
    writer->frame_start = buffer->length;
    buffer_add(buffer, type, TYPE_BYTES);
    put_u32(buffer, 0);
    return buffer;
}

bool frame_end(FrameWriter *writer, Error *error)
{
    Buffer *buffer = &writer->output->buffer;
    char *padding = buffer_room(buffer, 8 + CHECKSUM_BYTES);
    if (!padding || buffer->failed)
        return buffer_check(buffer, error);
    memset(padding, 0, 8);

    char *frame = buffer->data + writer->frame_start;
    uint32_t length = (uint32_t)(padding - frame) - PREFIX_BYTES;
    size_t total = frame_bytes(length);
    memcpy(frame + TYPE_BYTES, &length, sizeof length);
    uint32_t sum = checksum(frame, total - CHECKSUM_BYTES);
    memcpy(frame + total - CHECKSUM_BYTES, &sum, sizeof sum);
    buffer->length = writer->frame_start + total;

    return output_spill(writer->output, error);
}

bool container_write_head(FrameWriter *writer, FileKind kind, uint32_t version, Error *error)
{
    Buffer *payload = frame_begin(writer, HEAD);
    writer->version = version;
    put_u32(payload, version);
    put_u32(payload, kind);
    return frame_end(writer, error);
}

bool container_write_end(FrameWriter *writer, Error *error)
{
    frame_begin(writer, FRAME_END);
    return frame_end(writer, error);
}

bool container_write_array(FrameWriter *writer, const void *data, size_t rows, size_t row_bytes,
                           size_t stride_bytes, Error *error)
{
    size_t total = rows * row_bytes;
    for (size_t at = 0; at < total;) {
        Buffer *payload = frame_begin(writer, FRAME_DATA);
        for (size_t stop = min_size(total, at + DATA_BYTES); at < stop;) {
            size_t count = min_size(stop - at, row_bytes - at % row_bytes);
            buffer_add(payload, (const char *)data + at / row_bytes * stride_bytes + at % row_bytes,
                       count);
            at += count;
        }
        if (!frame_end(writer, error))
            return false;
    }
    return true;
}

bool container_damaged(const FrameReader *reader, const char *what, Error *error)
{
    return FAIL(error, "%s: damaged (%s); restore a good copy or make it again",
                reader->input->name, what);
}

static bool need(Input *input, size_t count, Error *error)
{
    ReadStatus status = input_need(input, count, error);
    if (status != READ_END)
        return status == READ_OK;
    return FAIL(error, "%s: cut short before its end frame; %s", input->name,
                input->may_block ? "see why the tool that wrote it stopped"
                                 : "restore a whole copy or make it again");
}

bool frame_next_is(FrameReader *reader, FrameType type, bool *matches, Error *error)
{
    if (!need(reader->input, PREFIX_BYTES, error))
        return false;
    *matches = !type || memcmp(input_unread(reader->input).text, type, TYPE_BYTES) == 0;
    return true;
}

static bool frame_peek(FrameReader *reader, FrameType type, size_t longest, Cursor *payload,
                       Error *error)
{
    Input *input = reader->input;
    bool matches = false;
    if (!frame_next_is(reader, type, &matches, error))
        return false;
    if (!matches)
        return container_damaged(reader, "a frame is out of place", error);
    uint32_t length;
    memcpy(&length, input_unread(input).text + TYPE_BYTES, sizeof length);
    if (length > longest)
        return container_damaged(reader, "a frame is too long", error);

    size_t total = frame_bytes(length);
    if (!need(input, total, error))
        return false;
    if (input->start % 8 != 0)
        input_compact(input); /* text came before */
    const char *frame = input_unread(input).text;
    uint32_t sum;
    memcpy(&sum, frame + total - CHECKSUM_BYTES, sizeof sum);
    if (sum != checksum(frame, total - CHECKSUM_BYTES))
        return container_damaged(reader, "a frame fails its checksum", error);
    *payload = (Cursor){.rest = {frame + PREFIX_BYTES, length}};
    return true;
}

bool frame_read(FrameReader *reader, FrameType type, size_t longest, Cursor *payload, Error *error)
{
    if (!frame_peek(reader, type, longest, payload, error))
        return false;
    size_t total = frame_bytes(payload->rest.length);
    if (reader->hasher)
        hasher_add(reader->hasher, input_unread(reader->input).text, total);
    if (reader->copy)
        buffer_add(reader->copy, input_unread(reader->input).text, total);
    reader->input->start += total;
    return true;
}

ReadStatus container_ahead(Input *input, bool *binary, Error *error)
{
    ReadStatus status = input_need(input, 1, error);
    *binary = status == READ_OK && input_unread(input).text[0] == HEAD[0];
    return status;
}

bool container_peek_kind(Input *input, const char *expected, FileKind *kind, Error *error)
{
    bool binary = false;
    ReadStatus status = container_ahead(input, &binary, error);
    if (status == READ_FAILED)
        return false;
    if (status == READ_END)
        return FAIL(error, "%s: is empty; give %s", input->name, expected);
    FrameReader reader = {.input = input};
    if (binary && !frame_next_is(&reader, HEAD, &binary, error))
        return false;
    if (!binary)
        return FAIL(error, "%s: is not one of esn's files, or its start is damaged; give %s",
                    input->name, expected);

    Cursor payload;
    if (!frame_peek(&reader, HEAD, HEAD_PAYLOAD_BYTES, &payload, error))
        return false;
    uint32_t version = take_u32(&payload);
    uint32_t number = take_u32(&payload);
    if (!cursor_done(&payload) || version == 0 || number < FILE_SPEC)
        return container_damaged(&reader, "its kind or version is unknown", error);
    if (number >= COUNT_OF(kinds))
        return FAIL(error, "%s: is a kind of file from a newer esn; use a newer esn", input->name);
    *kind = number;
    return version <= kinds[number].newest ||
           FAIL(
               error,
               "%s: has format version %u, from a newer esn (this one reads up to %u); upgrade esn",
               input->name, version, kinds[number].newest);
}

bool container_read_head(FrameReader *reader, FileKind kind, Error *error)
{
    Error expected;
    error_set(&expected, ERROR_DATA, "a %s file, from %s", kinds[kind].name, kinds[kind].source);
    FileKind found = kind;
    if (!container_peek_kind(reader->input, expected.text, &found, error))
        return false;
    if (found != kind)
        return FAIL(error, "%s: is a %s file; give %s", reader->input->name, kinds[found].name,
                    expected.text);
    Cursor payload;
    if (!frame_read(reader, HEAD, HEAD_PAYLOAD_BYTES, &payload, error))
        return false;
    reader->version = take_u32(&payload);
    return true;
}

/* Arrays and ends are written again from memory, so their padding must not vary. */
static bool check_padding(const FrameReader *reader, Span payload, Error *error)
{
    size_t padding = frame_bytes(payload.length) - PREFIX_BYTES - CHECKSUM_BYTES - payload.length;
    return memcmp(payload.text + payload.length, (char[8]){0}, padding) == 0 ||
           container_damaged(reader, "a frame's padding is not zero", error);
}

bool container_read_array(FrameReader *reader, void *data, size_t rows, size_t row_bytes,
                          size_t stride_bytes, Error *error)
{
    size_t total = rows * row_bytes;
    for (size_t at = 0; at < total;) {
        Cursor payload;
        if (!frame_read(reader, FRAME_DATA, DATA_BYTES, &payload, error) ||
            !check_padding(reader, payload.rest, error))
            return false;
        if (payload.rest.length != min_size(total - at, DATA_BYTES))
            return container_damaged(reader, "an array has the wrong length", error);
        if (!data)
            at += payload.rest.length;
        while (data && payload.rest.length > 0) {
            size_t count = min_size(payload.rest.length, row_bytes - at % row_bytes);
            take_bytes(&payload, (char *)data + at / row_bytes * stride_bytes + at % row_bytes,
                       count);
            at += count;
        }
    }
    return true;
}

bool container_read_end(FrameReader *reader, Error *error)
{
    Cursor payload;
    return frame_read(reader, FRAME_END, 0, &payload, error) &&
           check_padding(reader, payload.rest, error);
}

bool container_expect_nothing_more(Input *input, Error *error)
{
    ReadStatus status = input_need(input, 1, error);
    if (status != READ_OK)
        return status == READ_END;
    return container_damaged(&(FrameReader){.input = input}, "more follows its end frame", error);
}

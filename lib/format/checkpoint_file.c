#include "format/checkpoint_file.h"

#include "base/limits.h"
#include "format/shared_frames.h"
#include "format/spec_file.h"
#include "reservoir/reservoir.h"

#define MAX_PART_BYTES (UINT64_C(1) << 36)

static void take_sizes(CheckpointHead *head, const Spec *spec)
{
    head->input_count = spec->input_count;
    head->state_bytes = reservoir_state_elements(spec) * precision_bytes(spec->recipe.precision);
}

bool checkpoint_write_head(FrameWriter *writer, const Spec *spec, CheckpointHead *head,
                           Error *error)
{
    take_sizes(head, spec);
    if (!container_write_head(writer, FILE_CHECKPOINT, error) ||
        !spec_write(writer->output, spec, error))
        return false;
    Buffer *out = frame_begin(writer, "CKPT");
    buffer_add(out, &head->purpose, sizeof(Digest));
    buffer_add(out, &head->readout, sizeof(Digest));
    put_u64(out, head->key_count);
    put_u64(out, head->receiver_bytes);
    put_u64(out, head->learned_bytes);
    put_column(out, &head->key);
    return frame_end(writer, error);
}

bool checkpoint_read_head(FrameReader *reader, const Spec *spec, CheckpointHead *head, Error *error)
{
    take_sizes(head, spec);
    Cursor in;
    if (!frame_read(reader, "CKPT", SMALL_FRAME_BYTES, &in, error))
        return false;
    take_bytes(&in, &head->purpose, sizeof(Digest));
    take_bytes(&in, &head->readout, sizeof(Digest));
    head->key_count = take_u64(&in);
    head->receiver_bytes = take_u64(&in);
    head->learned_bytes = take_u64(&in);
    if (!take_column(&in, &head->key, error))
        return false;
    bool sound = cursor_done(&in) && (head->receiver_bytes | head->learned_bytes) < MAX_PART_BYTES;
    return sound || container_damaged(reader, "the checkpoint's description is malformed", error);
}

bool checkpoint_write_key_state(FrameWriter *writer, const CheckpointHead *head, Span key,
                                const CheckpointKeyState *key_state, Error *error)
{
    buffer_add_span(frame_begin(writer, "KEY."), key);
    if (!frame_end(writer, error))
        return false;
    Buffer *out = frame_begin(writer, "LANE");
    put_u64(out, key_state->next_age);
    put_f64(out, key_state->time);
    buffer_add(out, key_state->held, head->input_count * sizeof(double));
    buffer_add(out, key_state->feedback, head->input_count * sizeof(double));
    return frame_end(writer, error) &&
           container_write_array(writer, key_state->state, 1, head->state_bytes, 0, error) &&
           container_write_array(writer, key_state->receiver, 1, head->receiver_bytes, 0, error);
}

bool checkpoint_read_key(FrameReader *reader, Span *key, Error *error)
{
    Cursor in = {0};
    bool ok = frame_read(reader, "KEY.", MAX_NAME_BYTES, &in, error);
    *key = in.rest;
    return ok;
}

bool checkpoint_read_key_state(FrameReader *reader, const CheckpointHead *head,
                               CheckpointKeyState *key_state, Error *error)
{
    Cursor in;
    if (!frame_read(reader, "LANE", SMALL_FRAME_BYTES, &in, error))
        return false;
    key_state->next_age = take_u64(&in);
    key_state->time = take_f64(&in);
    size_t bytes = head->input_count * sizeof(double);
    if (in.failed || in.rest.length != 2 * bytes)
        return container_damaged(reader, "a lane is malformed", error);
    if (key_state->held) {
        take_bytes(&in, key_state->held, bytes);
        take_bytes(&in, key_state->feedback, bytes);
    }
    return container_read_array(reader, key_state->state, 1, head->state_bytes, 0, error) &&
           container_read_array(reader, key_state->receiver, 1, head->receiver_bytes, 0, error);
}

bool checkpoint_write_end(FrameWriter *writer, Span learned, Error *error)
{
    return container_write_array(writer, learned.text, 1, learned.length, 0, error) &&
           container_write_end(writer, error);
}

bool checkpoint_read_end(FrameReader *reader, const CheckpointHead *head, void *learned,
                         Error *error)
{
    return container_read_array(reader, learned, 1, head->learned_bytes, 0, error) &&
           container_read_end(reader, error) && container_expect_nothing_more(reader->input, error);
}

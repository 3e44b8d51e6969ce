#include "format/checkpoint_file.h"

#include "base/limits.h"
#include "base/memory.h"
#include "format/shared_frames.h"
#include "format/spec_file.h"
#include "reservoir/reservoir.h"

#define MAX_PART_BYTES (UINT64_C(1) << 36)

static void put_layout(Buffer *out, const StateLayout *layout)
{
    put_u32(out, (uint32_t)layout->count);
    for (const StatePart *part = layout->parts; part < layout->parts + layout->count; part++) {
        buffer_add(out, part->tag, TAG_BYTES);
        put_u64(out, part->bytes);
    }
}

static bool write_parts(FrameWriter *writer, const StateLayout *layout, const char *state,
                        Error *error)
{
    for (const StatePart *part = layout->parts; part < layout->parts + layout->count; part++)
        if (!container_write_array(writer, state + part->offset, 1, part->bytes, 0, error))
            return false;
    return true;
}

bool checkpoint_write_head(FrameWriter *writer, const Spec *spec, const CheckpointHead *head,
                           Error *error)
{
    if (!container_write_head(writer, FILE_CHECKPOINT, 2, error) ||
        !spec_write(writer->output, spec, error))
        return false;
    Buffer *out = frame_begin(writer, "CKPT");
    buffer_add(out, &head->purpose, sizeof(Digest));
    buffer_add(out, &head->readout, sizeof(Digest));
    put_u64(out, head->key_count);
    put_layout(out, &head->each);
    put_layout(out, &head->shared);
    put_column(out, &head->key);
    return frame_end(writer, error);
}

bool checkpoint_write_key(FrameWriter *writer, const CheckpointHead *head, Span key,
                          const void *state, Error *error)
{
    buffer_add_span(frame_begin(writer, "KEY."), key);
    return frame_end(writer, error) && write_parts(writer, &head->each, state, error);
}

bool checkpoint_write_end(FrameWriter *writer, const Span *shared, size_t count, Error *error)
{
    for (const Span *part = shared; part < shared + count; part++)
        if (part->length > 0 &&
            !container_write_array(writer, part->text, 1, part->length, 0, error))
            return false;
    return container_write_end(writer, error);
}

static void take_part(Cursor *in, const char *tag, StateLayout *layout)
{
    uint64_t bytes = take_u64(in);
    in->failed |= bytes >= MAX_PART_BYTES;
    state_layout_add(layout, tag, bytes, 1);
}

static void take_layout(Cursor *in, StateLayout *layout)
{
    for (uint32_t left = take_at_most(in, MAX_STATE_PARTS); left > 0; left--) {
        char tag[TAG_BYTES];
        take_bytes(in, tag, TAG_BYTES);
        take_part(in, tag, layout);
    }
}

/* Version 1 ran a key's parts together, without their tags, in three runs. */
static const struct {
    FrameType frame; /* NULL for an array */
    const char *tags;
} old_runs[] = {
    {"LANE", TAG_AGE "TIMEHELDNEXT"}, {NULL, "UNITTAPSWNDW"}, {NULL, "VOTEWIDEALRMRINGPAST"}};

/* A run stands in the layout under its first tag. */
static void take_old_layouts(Cursor *in, const Spec *spec, CheckpointHead *head)
{
    state_layout_add(&head->each, old_runs[0].tags, 2 + 2 * spec->input_count, sizeof(double));
    state_layout_add(&head->each, old_runs[1].tags, reservoir_state_layout(spec).end, 1);
    take_part(in, old_runs[2].tags, &head->each);
    take_part(in, TAG_LEARNED, &head->shared);
}

static bool read_old_run(FrameReader *reader, size_t run, size_t bytes, const StateLayout *wanted,
                         char *state, Error *error)
{
    StateLayout found = {0};
    size_t total = 0;
    for (const char *tag = old_runs[run].tags; *tag; tag += TAG_BYTES) {
        const StatePart *part = state_layout_find(wanted, tag);
        if (part)
            total += (found.parts[found.count++] = *part).bytes;
    }
    Cursor in = {0};
    char *copy = NULL;
    bool ok;
    if (old_runs[run].frame) {
        ok = frame_read(reader, old_runs[run].frame, bytes, &in, error) &&
             (in.rest.length == bytes ||
              container_damaged(reader, "a key's state is malformed", error));
    } else {
        ok = (total != bytes || (copy = allocate(bytes, 1, error))) &&
             container_read_array(reader, copy, 1, bytes, 0, error);
        in.rest = (Span){copy, bytes};
    }
    for (size_t i = 0; ok && in.rest.text && i < found.count; i++)
        take_bytes(&in, state + found.parts[i].offset, found.parts[i].bytes);
    free(copy);
    return ok;
}

bool checkpoint_read_head(FrameReader *reader, const Spec *spec, CheckpointHead *head, Error *error)
{
    Cursor in;
    if (!frame_read(reader, "CKPT", SMALL_FRAME_BYTES, &in, error))
        return false;
    take_bytes(&in, &head->purpose, sizeof(Digest));
    take_bytes(&in, &head->readout, sizeof(Digest));
    head->key_count = take_u64(&in);
    if (reader->version == 1) {
        take_old_layouts(&in, spec, head);
    } else {
        take_layout(&in, &head->each);
        take_layout(&in, &head->shared);
    }
    return take_column(&in, &head->key, error) &&
           (cursor_done(&in) ||
            container_damaged(reader, "the checkpoint's description is malformed", error));
}

bool checkpoint_read_key(FrameReader *reader, Span *key, Error *error)
{
    Cursor in = {0};
    bool ok = frame_read(reader, "KEY.", MAX_NAME_BYTES, &in, error);
    *key = in.rest;
    return ok;
}

static bool read_parts(FrameReader *reader, const StateLayout *stored, const StateLayout *wanted,
                       char *state, Error *error)
{
    for (const StatePart *part = stored->parts; part < stored->parts + stored->count; part++) {
        const StatePart *home = state_layout_find(wanted, part->tag);
        char *to = home && home->bytes == part->bytes ? state + home->offset : NULL;
        if (!container_read_array(reader, to, 1, part->bytes, 0, error))
            return false;
    }
    return true;
}

bool checkpoint_read_state(FrameReader *reader, const CheckpointHead *head,
                           const StateLayout *wanted, void *state, Error *error)
{
    if (reader->version > 1)
        return read_parts(reader, &head->each, wanted, state, error);
    for (size_t run = 0; run < head->each.count; run++)
        if (!read_old_run(reader, run, head->each.parts[run].bytes, wanted, state, error))
            return false;
    return true;
}

bool checkpoint_read_end(FrameReader *reader, const CheckpointHead *head, const StateLayout *wanted,
                         void *state, Error *error)
{
    return read_parts(reader, &head->shared, wanted, state, error) &&
           container_read_end(reader, error) && container_expect_nothing_more(reader->input, error);
}

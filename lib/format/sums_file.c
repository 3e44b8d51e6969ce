#include "format/sums_file.h"

#include "base/limits.h"
#include "base/memory.h"
#include "format/shared_frames.h"
#include "format/spec_file.h"

bool sums_write(Output *output, const Spec *spec, const Goal *goal, const ShardList *shards,
                Sums *sums, Error *error)
{
    FrameWriter writer = {.output = output};
    if (!container_write_head(&writer, FILE_SUMS, 1, error) || !spec_write(output, spec, error) ||
        !goal_write(&writer, goal, error))
        return false;
    put_u32(frame_begin(&writer, "SHRD"), (uint32_t)shards->count);
    return frame_end(&writer, error) &&
           container_write_array(&writer, shards->ids, 1, shards->count * sizeof(Digest), 0,
                                 error) &&
           sums_write_body(&writer, sums, error) && container_write_end(&writer, error);
}

bool sums_read_start(FrameReader *reader, uint64_t max_memory, Spec *spec, const char *owner,
                     Goal *goal, ShardList *shards, Error *error)
{
    Cursor in;
    if (!container_read_head(reader, FILE_SUMS, error) ||
        !spec_read_or_match(reader, max_memory, spec, owner, error) ||
        !goal_read(reader, spec->input_count, goal, error) ||
        !frame_read(reader, "SHRD", sizeof(uint32_t), &in, error))
        return false;
    shards->count = take_at_most(&in, MAX_SHARDS);
    if (!cursor_done(&in))
        return container_damaged(reader, "the list of shards is malformed", error);
    shards->ids = allocate(shards->count, sizeof(Digest), error);
    return shards->ids &&
           container_read_array(reader, shards->ids, 1, shards->count * sizeof(Digest), 0, error);
}

Sums *sums_read_rest(FrameReader *reader, const Spec *spec, const Goal *goal, Error *error)
{
    Sums *sums = sums_read_body(reader, spec, goal, error);
    if (!sums || container_read_end(reader, error))
        return sums;
    sums_close(sums);
    return NULL;
}

#include "info/any_file.h"

#include "base/memory.h"
#include "format/readout_file.h"
#include "format/spec_file.h"
#include "format/stream_file.h"
#include "format/sums_file.h"

#define OWNER "the part before it"

static bool read_stream(AnyFile *file, Input *input, uint64_t max_memory, Error *error)
{
    StreamReader reader;
    if (!stream_read_start(&reader, input, max_memory, &file->spec, OWNER, error))
        return false;
    StreamItem item;
    ReadStatus status;
    while ((status = stream_read_next(&reader, &item, error)) == READ_OK)
        file->sequences += !item.is_text && row_is_in_sequence(&item.row) && item.row.age == 0;
    file->rows += reader.rows;
    file->interrupted |= reader.interrupted;
    return status == READ_END;
}

static bool count_plain_sums(AnyFile *file, FrameReader *reader, uint64_t max_memory, Error *error)
{
    const Goal *goal = &file->sums_goal;
    Sums *sums = NULL;
    if (!memory_allows(max_memory, sums_rest_bytes(&file->spec, goal), NULL, error) ||
        !(sums = sums_read_rest(reader, &file->spec, goal, error)))
        return false;
    file->rows += sums->rows;
    sums_close(sums);
    return true;
}

static bool count_band_sums(AnyFile *file, FrameReader *reader, uint64_t max_memory, Error *error)
{
    const Goal *goal = &file->sums_goal;
    BandSums sums = {0};
    bool ok =
        memory_allows(max_memory, band_sums_bytes(&file->spec, goal, FOLDS_ONE, 1), NULL, error) &&
        band_sums_open(&sums, &file->spec, goal, FOLDS_ONE, 1, error) &&
        band_sums_read_rest(reader, &sums, &file->rows, error);
    band_sums_close(&sums);
    return ok;
}

static bool read_sums(AnyFile *file, FrameReader *reader, uint64_t max_memory, Error *error)
{
    Goal *goal = &file->sums_goal;
    goal_free(goal);
    ShardList shards = {0};
    bool ok = sums_read_start(reader, max_memory, &file->spec, OWNER, goal, &shards, error) &&
              (goal->banded ? count_band_sums : count_plain_sums)(file, reader, max_memory, error);
    file->shards += shards.count;
    free(shards.ids);
    return ok;
}

static bool read_checkpoint(AnyFile *file, FrameReader *reader, uint64_t max_memory, Error *error)
{
    CheckpointHead *head = &file->checkpoint;
    bool ok = container_read_head(reader, FILE_CHECKPOINT, error) &&
              spec_read(reader, max_memory, &file->spec, error) &&
              checkpoint_read_head(reader, &file->spec, head, error);
    StateLayout wanted = {0};
    state_layout_add(&wanted, TAG_AGE, 1, sizeof(uint64_t));
    for (uint64_t i = 0; ok && i < head->key_count; i++) {
        Span key;
        uint64_t next_age = 0;
        ok = checkpoint_read_key(reader, &key, error) &&
             checkpoint_read_state(reader, head, &wanted, &next_age, error);
        file->rows += next_age;
    }
    return ok && checkpoint_read_end(reader, head, &(StateLayout){0}, NULL, error);
}

static bool read_grid(AnyFile *file, FrameReader *reader, Error *error)
{
    bool ok = grid_file_read_head(reader, &file->grid, error);
    for (uint64_t i = 0; ok && i < file->grid.key_count; i++)
        ok = grid_file_read_key(reader, &(Span){0}, &(Cursor){0}, error);
    return ok && grid_file_read_end(reader, error);
}

static bool read_watch(AnyFile *file, FrameReader *reader, Error *error)
{
    bool ok = watch_file_read_head(reader, &file->watch, error);
    for (uint64_t i = 0; ok && i < file->watch.key_count; i++) {
        uint32_t channels;
        ok = watch_file_read_key(reader, &(Span){0}, &channels, &(Cursor){0}, error);
        while (ok && channels-- > 0)
            ok = watch_file_read_channel(reader, &(Cursor){0}, error);
    }
    return ok && watch_file_read_end(reader, error);
}

static bool read_concatenated(AnyFile *file, FrameReader *reader, uint64_t max_memory, Error *error)
{
    ReadStatus more = READ_OK;
    while (more == READ_OK) {
        if (file->kind == FILE_STREAM ? !read_stream(file, reader->input, max_memory, error)
                                      : !read_sums(file, reader, max_memory, error))
            return false;
        more = input_need(reader->input, 1, error);
    }
    return more == READ_END;
}

bool any_file_read(AnyFile *file, Input *input, uint64_t max_memory, Error *error)
{
    FrameReader reader = {.input = input};
    if (!container_peek_kind(input, "a spec, a readout, sums, a checkpoint or binary states",
                             &file->kind, error))
        return false;
    switch (file->kind) {
    case FILE_SPEC:
        return spec_read(&reader, max_memory, &file->spec, error) &&
               container_expect_nothing_more(input, error);
    case FILE_READOUT:
        return readout_read(&reader, max_memory, &file->spec, &file->readout, error) &&
               container_expect_nothing_more(input, error);
    case FILE_CHECKPOINT:
        return read_checkpoint(file, &reader, max_memory, error);
    case FILE_GRID:
        return read_grid(file, &reader, error);
    case FILE_WATCH:
        return read_watch(file, &reader, error);
    default:
        return read_concatenated(file, &reader, max_memory, error);
    }
}

void any_file_free(AnyFile *file)
{
    readout_free(&file->readout);
    goal_free(&file->sums_goal);
    column_free(&file->checkpoint.key);
    grid_head_free(&file->grid);
    watch_head_free(&file->watch);
    spec_free(&file->spec);
}

#include "resample/resume.h"

#include <math.h>

#include "format/grid_file.h"
#include "resample/resampler.h"
#include "resume/state_file.h"

_Static_assert(sizeof(GridPlace) == 32 && sizeof(Aggregate) == 80, "see esn(5)");

static bool save_track(FrameWriter *writer, const Track *track, Error *error)
{
    const GridSample *doubted = (const GridSample *)track->doubted.data;
    size_t doubted_count = track->doubted.length / sizeof *doubted;
    Buffer *out = grid_file_begin_key(writer, track->key);
    buffer_add(out, &track->place, sizeof track->place);
    put_u32(out, (uint32_t)(track->aggregates.length / sizeof(Aggregate)));
    buffer_add_span(out, buffer_span(&track->aggregates));
    put_u32(out, (uint32_t)doubted_count);
    if (doubted_count > 0)
        put_u64(out, (uint64_t)doubted->time);
    for (size_t i = 0; i < doubted_count; i++) {
        put_u32(out, doubted[i].column);
        put_f64(out, doubted[i].value);
    }
    return frame_end(writer, error);
}

bool resampler_save(void *context, FrameWriter *writer, Error *error)
{
    Resampler *resampler = context;
    const SampleReader *reader = resampler->reader;
    ReaderMemory *memory = &resampler->earlier.memory;
    if (reader && !reader_memory_note(memory, reader->records.fields, reader->times.orders, error))
        return false;
    const ValueColumns *columns = &resampler->columns;
    const KeyReader *keys = resampler->writer.keys;
    GridHead head = {resampler->grid.every,
                     keys ? keys->fields->layout->format : FORMAT_DELIMITED,
                     resampler->grid.absolute,
                     columns->by_name,
                     columns->resumed || resampler->writer.wrote_rows,
                     keys ? keys->name : (Column){0},
                     resampler->writer.measurement,
                     memory->encoded,
                     .key_count = keys_count(resampler->tracks)};
    bool ok = true;
    for (size_t i = 0; ok && i < columns->count; i++) {
        const ValueColumn *column = &columns->items[i];
        head.hows[i] = (uint8_t)column->how;
        head.contents[i] =
            (uint8_t)(column->written && head.wrote_rows ? CONTENT_NUMBERS
                                                         : value_columns_content(column));
        ok = text_list_add(&head.columns, span_of(column->name), error);
    }
    ok = ok && grid_file_write_head(writer, &head, error);
    text_list_free(&head.columns);
    for (KeyEntry *entry = keys_oldest(resampler->tracks); ok && entry; entry = entry->newer)
        ok = save_track(writer, (const Track *)entry->key_state, error);
    return ok && container_write_end(writer, error);
}

/* This run may have numbered its columns otherwise, so `homes` gives each stored one's number. */
static bool restore_columns(Resampler *resampler, const FrameReader *reader, const GridHead *head,
                            uint16_t *homes, Error *error)
{
    for (size_t i = 0; i < head->columns.count; i++) {
        if (head->hows[i] > HOW_ANGLE || head->contents[i] > CONTENT_TEXT)
            return container_damaged(reader, "a column is malformed", error);
        ValueColumn *column =
            value_columns_find(&resampler->columns, span_of(head->columns.items[i]), error);
        if (!column)
            return false;
        column->earlier = (Content)head->contents[i];
        column->how = (How)head->hows[i];
        homes[i] = (uint16_t)(column - resampler->columns.items);
    }
    return true;
}

static bool is_time(int64_t time)
{
    return time >= -2 * MOST_MICROS && time <= 2 * MOST_MICROS;
}

static bool is_sound(const GridPlace *place, int64_t every)
{
    return place->newest == NEVER ||
           (is_time(place->start) && is_time(place->began) && is_time(place->newest) &&
            place->start % every == 0 && place->newest - place->start < every);
}

static bool restore_track(Resampler *resampler, FrameReader *reader, const GridHead *head,
                          const uint16_t *homes, Error *error)
{
    Span key;
    Cursor in;
    Track *track = grid_file_read_key(reader, &key, &in, error)
                       ? resampler_track(resampler, key, error)
                       : NULL;
    if (!track)
        return false;
    in.failed |= track->place.newest != NEVER;
    take_bytes(&in, &track->place, sizeof track->place);
    in.failed |= !is_sound(&track->place, head->every);
    for (uint32_t i = 0, count = take_at_most(&in, (uint32_t)head->columns.count);
         !in.failed && i < count; i++) {
        Aggregate *aggregate = track_aggregate(track, homes[i], error);
        if (!aggregate)
            return false;
        take_bytes(&in, aggregate, sizeof *aggregate);
        in.failed |= aggregate->time != NEVER && !is_time(aggregate->time);
    }
    uint32_t left = take_at_most(&in, 2 * MAX_COLUMNS);
    GridSample sample = {.time = left > 0 ? (int64_t)take_u64(&in) : 0, .leads = true};
    in.failed |= left > 0 && (track->place.newest == NEVER || !is_time(sample.time));
    for (; left > 0 && !in.failed; left--, sample.leads = false) {
        uint32_t column = take_u32(&in);
        in.failed |= column != NO_COLUMN && column >= head->columns.count;
        sample.column = column < head->columns.count ? homes[column] : NO_COLUMN;
        sample.value = take_f64(&in);
        buffer_add(&track->doubted, &sample, sizeof sample);
    }
    if (!cursor_done(&in))
        return container_damaged(reader, "a key's step is malformed", error);
    return buffer_check(&track->doubted, error) && track_resume(track, error);
}

/* So that rows can be written before, or without, any new text. */
static bool restore_manner(Resampler *resampler, const GridHead *head, Error *error)
{
    Layout *layout = &resampler->earlier.layout;
    *layout = (Layout){head->format, .separator = ','};
    /* Any format that comes out as CSV will do, and this one needs no header. */
    if (head->format == FORMAT_DELIMITED)
        layout->format = FORMAT_LABELLED;
    resampler->grid.absolute |= head->absolute;
    resampler->columns.by_name = head->by_name;
    resampler->columns.resumed = head->wrote_rows;
    buffer_add_span(&resampler->writer.measurement, buffer_span(&head->measurement));
    resampler->earlier.fields = fields_open(layout, NULL, error);
    return buffer_check(&resampler->writer.measurement, error) && resampler->earlier.fields &&
           key_reader_open(&resampler->earlier.keys, resampler->earlier.fields, &head->key,
                           error) &&
           resampler_follow(resampler, &resampler->earlier.keys, error);
}

bool resampler_restore(void *context, FrameReader *reader, Error *error)
{
    Resampler *resampler = context;
    GridHead head = {0};
    uint16_t homes[MAX_COLUMNS];
    bool ok =
        grid_file_read_head(reader, &head, error) &&
        (head.every == resampler->grid.every ||
         FAIL(error, "%s: was saved with --every %s; do the same, or " START_COLD,
              reader->input->name, duration_text(head.every).text)) &&
        (reader_memory_decode(&resampler->earlier.memory, buffer_span(&head.reading), error) ||
         FAIL_AT(error, "%s: ", reader->input->name)) &&
        (head.key_count == 0 || (restore_manner(resampler, &head, error) &&
                                 restore_columns(resampler, reader, &head, homes, error)));
    for (uint64_t i = 0; ok && i < head.key_count; i++)
        ok = restore_track(resampler, reader, &head, homes, error);
    grid_head_free(&head);
    return ok && grid_file_read_end(reader, error);
}

#include "resample/resampler.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "base/memory.h"

/* A pipe is taken for a file while it gives so many values in each such time, up to the limit. */
#define TRIAL_SECONDS 0.5
#define FILE_PACE_VALUES 2000
#define LONGEST_HOLD_SECONDS 10
/* Keys that fall due together are served together. */
#define LEAST_TICK_SECONDS 0.02
#define FIXED_BYTES 6e6
#define ENTRY_BYTES (2 * sizeof(Track))

static Track *track_of(KeyEntry *entry)
{
    return (Track *)entry->key_state;
}

static Track *numbered_track(const Resampler *resampler, uint32_t number)
{
    return ((Track **)resampler->numbered.data)[number - 1];
}

static int compare_keys(Span one, Span other)
{
    int order = memcmp(one.text, other.text, min_size(one.length, other.length));
    return order ? order : (one.length > other.length) - (one.length < other.length);
}

static bool key_precedes(void *context, uint32_t one, uint32_t other)
{
    return compare_keys(numbered_track(context, one)->key, numbered_track(context, other)->key) < 0;
}

/* By now it is known which columns are text, whose records must not add steps to the others'. */
static bool take_sorted(void *context, const GridSample *sample, Error *error)
{
    Resampler *resampler = context;
    const ValueColumns *columns = &resampler->columns;
    if (resampler->options->reading.pair.count > 0 && !columns->items[sample->column].written &&
        !value_columns_deserves(columns, &columns->items[sample->column]))
        return true;
    return grid_add(&resampler->grid, numbered_track(resampler, sample->key), sample, error);
}

static void evict(void *context, void *track)
{
    Resampler *resampler = context;
    resampler->eviction_failed = resampler->eviction_failed ||
                                 !grid_finish(&resampler->grid, track, &resampler->eviction_error);
    track_free(track);
}

bool resampler_open(Resampler *resampler, ResampleOptions *options, Output *output, Error *error)
{
    SampleOptions *reading = &options->reading;
    ValueColumns *columns = &resampler->columns;
    resampler->options = options;
    columns->reporter = reading->text.reporter;
    resampler->alarm = INFINITY;
    columns->rules = &reading->rules;
    columns->only_asked = reading->columns.count > 0;
    resampler->writer = (RowWriter){output, .columns = columns};
    resampler->sorter = (Sorter){key_precedes, take_sorted, .context = resampler};
    resampler->grid = (Grid){duration_micros(options->every),
                             options->hold < 0 ? -1 : duration_micros(options->hold),
                             options->max_gap < 0 ? -1 : duration_micros(options->max_gap),
                             (int64_t)time(NULL) * MICROS_PER_SECOND,
                             columns,
                             columns->reporter,
                             &resampler->writer,
                             .absolute = reading->time.zone.name != NULL};
    grid_init(&resampler->grid);
    bool ok =
        keys_plan(&reading->keys, true, sizeof(Track), FIXED_BYTES, options->max_memory,
                  &resampler->key_cap, error) &&
        (resampler->tracks = keys_open(sizeof(Track), UINT64_MAX, columns->reporter, error)) &&
        value_columns_open(columns, error);
    for (size_t i = 0; ok && reading->pair.count > 0 && i < reading->columns.count; i++) {
        ValueColumn *column =
            value_columns_find(columns, span_of(reading->columns.items[i]), error);
        ok = column && (column->asked = true);
    }
    if (ok)
        keys_on_farewell(resampler->tracks, evict, resampler);
    return ok;
}

static void close_reader(SampleReader *reader)
{
    if (reader)
        sample_reader_close(reader);
    free(reader);
}

void resampler_close(Resampler *resampler)
{
    for (KeyEntry *entry = resampler->tracks ? keys_oldest(resampler->tracks) : NULL; entry;
         entry = entry->newer)
        track_free(track_of(entry));
    keys_close(resampler->tracks);
    close_reader(resampler->reader);
    reader_memory_free(&resampler->earlier.memory);
    key_reader_close(&resampler->earlier.keys);
    fields_close(resampler->earlier.fields);
    sorter_close(&resampler->sorter);
    buffer_free(&resampler->numbered);
    buffer_free(&resampler->writer.measurement);
    value_columns_close(&resampler->columns);
}

/* The table counts only the tracks themselves, so its cap shrinks by their columns' share. */
static uint64_t table_cap(const Resampler *resampler)
{
    double by_column = TRACK_BYTES_PER_COLUMN * (double)resampler->columns.count;
    return (uint64_t)((double)resampler->key_cap * ENTRY_BYTES / (ENTRY_BYTES + by_column));
}

Track *resampler_track(Resampler *resampler, Span key, Error *error)
{
    Track *track = keys_find(resampler->tracks, key, error);
    if (track && !track->key.text) {
        track_init(track, ((KeyEntry *)((char *)track - offsetof(KeyEntry, key_state)))->key);
        resampler->key_bytes += ENTRY_BYTES + key.length;
        if (resampler->live)
            keys_set_cap(resampler->tracks, table_cap(resampler));
    }
    if (!resampler->eviction_failed)
        return track;
    *error = resampler->eviction_error;
    return NULL;
}

static bool release_held(Resampler *resampler, Error *error)
{
    resampler->live = true;
    bool ok = sorter_drain(&resampler->sorter, error);
    sorter_close(&resampler->sorter);
    buffer_free(&resampler->numbered);
    return ok;
}

static bool become_feed(Resampler *resampler, Error *error)
{
    resampler->columns.all_expected = resampler->grid.is_feed = true;
    resampler->alarm = resampler->options->late < 0 ? INFINITY : 0;
    return release_held(resampler, error);
}

static double due_at(const Resampler *resampler, const Track *track)
{
    double late = resampler->options->late;
    return late < 0 ? INFINITY : grid_step_ends(&resampler->grid, track) + late;
}

static bool write_overdue(Resampler *resampler, double now, Error *error)
{
    double alarm = INFINITY;
    for (KeyEntry *entry = keys_oldest(resampler->tracks); entry; entry = entry->newer) {
        Track *track = track_of(entry);
        if (track->heard_at == 0) /* it comes from the checkpoint */
            track->heard_at =
                now - 1e-6 * fmax(0, (double)(track->place.start - track->place.newest));
        while (due_at(resampler, track) <= now)
            if (!grid_end_step(&resampler->grid, track, error))
                return false;
        alarm = fmin(alarm, due_at(resampler, track));
    }
    resampler->alarm = fmax(alarm, now + LEAST_TICK_SECONDS);
    return true;
}

bool resampler_tick(Resampler *resampler, double now, bool idle, Error *error)
{
    if (!idle)
        resampler->grid.wall_now = now;
    if (resampler->live)
        return !idle || write_overdue(resampler, now, error);
    if (!resampler->from_pipe || now < resampler->alarm)
        return true;
    if (resampler->recent_values < FILE_PACE_VALUES ||
        now - resampler->first_heard > LONGEST_HOLD_SECONDS)
        return become_feed(resampler, error);
    resampler->recent_values = 0;
    resampler->alarm = now + TRIAL_SECONDS;
    return true;
}

static bool hold_back(Resampler *resampler, Track *track, GridSample *sample, Error *error)
{
    if (track->number == 0) {
        buffer_add(&resampler->numbered, (const void *)&track, sizeof(Track *));
        if (!buffer_check(&resampler->numbered, error))
            return false;
        track->number = (uint32_t)(resampler->numbered.length / sizeof(Track *));
    }
    sample->key = track->number;
    return sorter_add(&resampler->sorter, sample, error);
}

/* No key can be evicted while samples are held back. */
static bool check_room_for_keys(Resampler *resampler, Error *error)
{
    if (resampler->key_bytes <= table_cap(resampler) || keys_count(resampler->tracks) == 1)
        return true;
    if (resampler->from_pipe)
        return become_feed(resampler, error);
    return FAIL(error, "%s: the table is full at %zu keys; check --key, or raise --key-memory",
                resampler->reader->records.name, keys_count(resampler->tracks));
}

static bool take_record(Resampler *resampler, SampleReader *reader, Error *error)
{
    if (!resampler->latest || reader->keys.count > 0)
        resampler->latest = resampler_track(resampler, reader->key, error);
    Track *track = resampler->latest;
    if (!track)
        return records_tolerate(&reader->records, error);
    int64_t time = reader->stamp.micros;
    if (resampler->options->reading.time.zone.name) {
        bool by_column = resampler->columns.by_name && reader->samples[0].column != NO_COLUMN;
        if (!track_place_local(track, by_column ? reader->samples[0].column : 0, &reader->stamp,
                               &time, error))
            return false;
    }
    if (resampler->writer.measurement_slot != NO_SLOT &&
        !row_writer_note_point(&resampler->writer, error))
        return false;
    bool first_of_key = track->number == 0;
    resampler->grid.absolute |= stamp_is_absolute(&reader->stamp);
    for (size_t i = 0; i < reader->count; i++) {
        GridSample *sample = &reader->samples[i];
        sample->time = time;
        if (!(resampler->live ? grid_add(&resampler->grid, track, sample, error)
                              : hold_back(resampler, track, sample, error)))
            return false;
    }
    if (resampler->live) {
        resampler->alarm = fmin(resampler->alarm, due_at(resampler, track));
        return true;
    }
    if (resampler->from_pipe && isinf(resampler->alarm)) {
        resampler->first_heard = resampler->grid.wall_now;
        resampler->alarm = resampler->first_heard + TRIAL_SECONDS;
    }
    resampler->recent_values += reader->count;
    return !first_of_key || check_room_for_keys(resampler, error);
}

bool resampler_follow(Resampler *resampler, KeyReader *keys, Error *error)
{
    const KeyReader *before = resampler->writer.keys;
    TextFormat format = keys->fields->layout->format;
    TextList *reserved = &resampler->columns.reserved;
    if (before && output_format(before->fields->layout->format) != output_format(format))
        return FAIL(error, "its format is %s, and earlier rows' is %s; give it a run of its own",
                    text_format_names[format], text_format_names[before->fields->layout->format]);
    if (before && !names_alike(span_of(before->name.name ? before->name.name : ""),
                               span_of(keys->name.name ? keys->name.name : "")))
        return FAIL(error, "earlier rows had %s%s; do the same, or give another --state",
                    before->name.name ? "--key " : "no --key",
                    before->name.name ? key_name_quoted(before->name.name).text : "");
    text_list_free(reserved);
    if (!key_name_split(keys->name.name, reserved, error))
        return false;
    if (text_list_find(reserved, span_of(TIME_NAME)) < reserved->count)
        return FAIL(error, "a key cannot be called " TIME_NAME ", as the steps are; rename it");
    return row_writer_follow(&resampler->writer, keys, error) &&
           text_list_add(reserved, span_of(TIME_NAME), error);
}

bool resampler_read(Resampler *resampler, Input *input, Error *error)
{
    ResampleOptions *options = resampler->options;
    resampler->from_pipe = input->may_block;
    if (!resampler->live)
        resampler->alarm = INFINITY;
    if (input->may_block && options->late >= 0 && !become_feed(resampler, error))
        return false;
    options->reading.text.memory = resampler->reader ? NULL : &resampler->earlier.memory;
    SampleReader *reader = allocate(1, sizeof *reader, error);
    bool ok = reader &&
              sample_reader_open(reader, &options->reading, &resampler->columns, input, error) &&
              (!reader->records.fields || resampler_follow(resampler, &reader->keys, error) ||
               FAIL_AT(error, "%s: ", input->name));
    if (!ok || !reader->records.fields) {
        close_reader(reader);
        return ok;
    }
    close_reader(resampler->reader);
    resampler->reader = reader;
    if (reader->records.resumed)
        reader_memory_teach(&resampler->earlier.memory, reader->records.fields,
                            &reader->times.orders);
    ReadStatus status;
    while ((status = sample_reader_next(reader, error)) == READ_OK)
        if (!take_record(resampler, reader, error))
            return false;
    return status == READ_END && sample_reader_check(reader, error);
}

static int compare_tracks(const void *one, const void *other)
{
    return compare_keys((*(Track *const *)one)->key, (*(Track *const *)other)->key);
}

static bool finish_tracks(Resampler *resampler, Error *error)
{
    size_t count = 0;
    Track **tracks = (Track **)allocate(keys_count(resampler->tracks), sizeof(Track *), error);
    if (!tracks)
        return false;
    for (KeyEntry *entry = keys_oldest(resampler->tracks); entry; entry = entry->newer)
        tracks[count++] = track_of(entry);
    qsort((void *)tracks, count, sizeof(Track *), compare_tracks);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = grid_finish(&resampler->grid, tracks[i], error);
    free((void *)tracks);
    return ok;
}

bool resampler_finish(Resampler *resampler, bool keep_open, Error *error)
{
    if (!release_held(resampler, error) || (!keep_open && !finish_tracks(resampler, error)))
        return false;
    if (resampler->writer.keys)
        row_writer_begin(&resampler->writer);
    value_columns_report(&resampler->columns);
    grid_report(&resampler->grid);
    return true;
}

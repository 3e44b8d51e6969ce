#include "watch/resume.h"

#include "format/watch_file.h"
#include "resume/state_file.h"
#include "watch/parts.h"
#include "watch/promises.h"
#include "watch/watcher.h"

_Static_assert(sizeof(Promise) == 16, "see esn(5)");

static bool save_member(FrameWriter *writer, KeyEntry *entry, Error *error)
{
    const Member *member = member_of(entry);
    const Sensor *sensor = &member->sensor;
    Buffer *out = watch_file_begin_key(writer, entry->key, (uint32_t)sensor->watched_count);
    put_member_parts(out, member);
    bool ok = frame_end(writer, error);
    for (size_t i = 0; ok && i < sensor->station_count; i++) {
        const Station *station = &sensor->stations[i];
        if (!station->watched)
            continue;
        out = frame_begin(writer, FRAME_CHANNEL);
        put_u64(out, i);
        put_watched_parts(out, station->watched);
        buffer_add_span(out, buffer_span(&station->promises));
        ok = frame_end(writer, error);
    }
    return ok;
}

bool watcher_save(void *context, FrameWriter *writer, Error *error)
{
    Watcher *watcher = context;
    const Roster *roster = &watcher->roster;
    const Fields *fields = watcher->records.fields;
    if (fields && !reader_memory_note(&watcher->memory, fields, watcher->times.orders, error))
        return false;
    WatchHead head = {keys_count(roster->table),
                      roster->clock,
                      watcher->options->time.column.name != NULL,
                      watcher->key,
                      watcher->columns.names,
                      watcher->memory.encoded};
    bool ok = watch_file_write_head(writer, &head, error);
    for (KeyEntry *entry = keys_oldest(roster->table); ok && entry; entry = entry->newer)
        ok = save_member(writer, entry, error);
    return ok && container_write_end(writer, error);
}

static bool is_sound(const When *when)
{
    return when->micros >= -MOST_MICROS && when->micros <= MOST_MICROS &&
           when->offset >= -2 * SECONDS_PER_DAY && when->offset <= 2 * SECONDS_PER_DAY;
}

static bool restore_channel(Watcher *watcher, FrameReader *reader, Sensor *sensor, bool timed,
                            Error *error)
{
    Cursor in;
    if (!watch_file_read_channel(reader, &in, error))
        return false;
    uint64_t column = take_u64(&in);
    if (column >= watcher->columns.names.count || column < sensor->station_count)
        return container_damaged(reader, "a column is out of place", error);
    Station *station = sensor_station(sensor, column, watcher->options->sensitivity, error);
    if (!station)
        return false;
    Watched *watched = station->watched;
    take_watched_parts(&in, watched);
    if (in.failed || !channel_is_sound(&watched->channel, timed) ||
        watched->event.cause > CAUSE_MISSING || !is_sound(&watched->event.last))
        return container_damaged(reader, "a column is malformed", error);
    watcher->columns.items[column].had_number = true;
    buffer_add_span(&station->promises, in.rest);
    return buffer_check(&station->promises, error);
}

static bool leaders_are_sound(const Sensor *sensor)
{
    for (size_t i = 0; i < sensor->station_count; i++) {
        uint64_t leader = sensor->stations[i].watched ? sensor->stations[i].watched->leader : 0;
        if (leader > 0 &&
            (leader > sensor->station_count || !sensor->stations[leader - 1].watched ||
             sensor->stations[leader - 1].watched->leader != leader))
            return false;
    }
    return true;
}

static bool restore_member(Watcher *watcher, FrameReader *reader, bool timed, Error *error)
{
    Span key;
    uint32_t channels;
    Cursor in;
    Member *member = watch_file_read_key(reader, &key, &channels, &in, error)
                         ? keys_find(watcher->roster.table, key, error)
                         : NULL;
    if (!member)
        return false;
    take_member_parts(&in, member);
    bool ok = (cursor_done(&in) && is_sound(&member->sensor.now)) ||
              container_damaged(reader, "a key is malformed", error);
    while (ok && channels-- > 0)
        ok = restore_channel(watcher, reader, &member->sensor, timed, error);
    return ok &&
           (leaders_are_sound(&member->sensor) ||
            container_damaged(reader, "an event is malformed", error)) &&
           roster_weigh(&watcher->roster, member, error);
}

bool watcher_restore(void *context, FrameReader *reader, Error *error)
{
    Watcher *watcher = context;
    const char *name = reader->input->name;
    WatchHead head = {0};
    bool ok = watch_file_read_head(reader, &head, error) &&
              (head.timed == (watcher->options->time.column.name != NULL) ||
               FAIL(error, "%s: was saved %s --time; do the same, or " START_COLD, name,
                    head.timed ? "with" : "without")) &&
              (reader_memory_decode(&watcher->memory, buffer_span(&head.reading), error) ||
               FAIL_AT(error, "%s: ", name)) &&
              (head.key_count == 0 || column_copy(&watcher->key, &head.key, error));
    watcher->has_key_settled = head.key_count > 0;
    watcher->roster.keyed = head.key.name != NULL;
    watcher->roster.clock = head.clock;
    for (size_t i = 0; ok && i < head.columns.count; i++)
        ok = watch_columns_add(&watcher->columns, span_of(head.columns.items[i]), error);
    for (uint64_t i = 0; ok && i < head.key_count; i++)
        ok = restore_member(watcher, reader, head.timed, error);
    watch_head_free(&head);
    return ok && watch_file_read_end(reader, error);
}

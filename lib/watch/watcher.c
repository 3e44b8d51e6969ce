#include "watch/watcher.h"

#include "base/memory.h"
#include "text/output_names.h"
#include "watch/event_line.h"
#include "watch/promises.h"

#define MOST_SCORE 999.0

bool watcher_open(Watcher *watcher, WatchOptions *options, Output *output, Error *error)
{
    watcher->options = options;
    watcher->output = output;
    watcher->roster = (Roster){&watcher->columns.names, options->events ? &output->buffer : NULL,
                               options->text.reporter, .sensitivity = options->sensitivity};
    return roster_open(&watcher->roster, &options->keys, options->max_memory, error);
}

static void close_text(Watcher *watcher)
{
    echo_close(watcher->echo);
    key_reader_close(&watcher->keys);
    records_close(&watcher->records);
    watcher->echo = NULL;
    watcher->keys = (KeyReader){0};
    buffer_free(&watcher->cache.text);
    watcher->cache = (StampCache){0};
}

void watcher_close(Watcher *watcher)
{
    close_text(watcher);
    roster_close(&watcher->roster);
    watch_columns_free(&watcher->columns);
    reader_memory_free(&watcher->memory);
    column_free(&watcher->key);
    layout_free(&watcher->first_layout);
    buffer_free(&watcher->readings);
    buffer_free(&watcher->cause);
}

static bool open_echo(Watcher *watcher, Error *error)
{
    const Records *records = &watcher->records;
    char *names[] = {WATCH_SCORE, WATCH_ALARM, WATCH_FAULT, WATCH_CAUSE};
    bool first = !watcher->header_is_out;
    if (!(first ? layout_copy(&watcher->first_layout, records->layout, error)
                : layout_continues(&watcher->first_layout, records->layout, error)))
        return false;
    watcher->echo = echo_open(records->fields, &(TextList){names, .count = COUNT_OF(names)}, error);
    if (watcher->echo && first)
        echo_header(watcher->echo, &watcher->output->buffer);
    watcher->header_is_out = true;
    return watcher->echo != NULL;
}

/* Every point of line protocol names its sensor, so its series is the key unless told otherwise. */
static bool open_keys(Watcher *watcher, Error *error)
{
    Column key = watcher->options->keys.column;
    if (!key.name && watcher->records.layout->format == FORMAT_LINE_PROTOCOL)
        key.name = "series";
    if (!key_reader_open(&watcher->keys, watcher->records.fields, &key, error))
        return false;
    const Column *found = &watcher->keys.name;
    watcher->roster.keyed = watcher->keys.count > 0;
    if (watcher->has_key_settled)
        return column_same(&watcher->key, found) ||
               FAIL(error, "the earlier rows had %s%s; give the same --key, or another --state",
                    watcher->key.name ? "the key " : "no key",
                    watcher->key.name ? key_name_quoted(watcher->key.name).text : "");
    watcher->has_key_settled = true;
    return column_copy(&watcher->key, found, error);
}

static bool open_text(Watcher *watcher, Input *input, Error *error)
{
    WatchOptions *options = watcher->options;
    Records *records = &watcher->records;
    TextList wanted = {0};
    options->text.memory = watcher->rows > 0 ? NULL : &watcher->memory;
    options->text.reader.any_label = options->inputs.count == 0;
    bool ok = time_column_hints(&options->time, &wanted, error) &&
              key_name_split(options->keys.column.name, &wanted, error) &&
              text_list_add_all(&wanted, &options->inputs, error) &&
              records_open(records, input, &options->text, &wanted, &options->markers, error);
    text_list_free(&wanted);
    if (!ok || !records->fields)
        return ok;
    if (!time_reader_open(&watcher->times, &options->time, records, error))
        return false;
    if (!open_keys(watcher, error) || !(options->events || open_echo(watcher, error)))
        return FAIL_AT(error, "%s: ", records->name);
    if (!watch_columns_bind(&watcher->columns, records, &watcher->times, &watcher->keys,
                            &options->inputs, error))
        return false;
    if (records->resumed)
        reader_memory_teach(&watcher->memory, records->fields, &watcher->times.orders);
    return true;
}

/* The step of its sequence, which is the row unless esn-apply bridged gaps and said so. */
static uint64_t age_of(const Watcher *watcher, const Sensor *sensor)
{
    size_t slot = watcher->columns.age_slot;
    double age;
    Error ignored;
    if (slot != NO_SLOT && fields_number(watcher->records.fields, slot, &age, &ignored) &&
        age >= 0 && age < 0x1p53)
        return (uint64_t)age;
    return sensor->now.row - 1;
}

static Reading *read_cells(Watcher *watcher, Member *member, Error *error)
{
    WatchColumns *columns = &watcher->columns;
    Sensor *sensor = &member->sensor;
    Reading *readings =
        (Reading *)buffer_room(&watcher->readings, columns->names.count * sizeof(Reading));
    if (!buffer_check(&watcher->readings, error))
        return NULL;
    double clock = watcher->options->time.column.name
                       ? (double)sensor->now.micros / MICROS_PER_SECOND
                       : (double)sensor->now.row;
    bool grown = false;
    for (size_t i = 0; i < columns->names.count; i++) {
        const WatchColumn *column = &columns->items[i];
        Reading *reading = &readings[i];
        *reading = (Reading){column->watched ? watch_columns_read(columns, i) : NAN, NAN, clock,
                             column->view, !column->watched};
        Station *station =
            i < sensor->station_count && sensor->stations[i].watched ? &sensor->stations[i] : NULL;
        if (!station && !isnan(reading->value)) {
            grown = true;
            if (!(station = sensor_station(sensor, i, watcher->options->sensitivity, error)))
                return NULL;
        }
        if (!station || column->view != VIEW_ERROR)
            continue;
        size_t held = station->promises.capacity;
        reading->predicted = watch_columns_read(columns, column->prediction);
        if (!promises_exchange(&station->promises, column->horizon, age_of(watcher, sensor),
                               &reading->predicted, error))
            return NULL;
        grown |= station->promises.capacity != held;
    }
    return !grown || roster_weigh(&watcher->roster, member, error) ? readings : NULL;
}

static bool echo_finding(Watcher *watcher, Finding finding, Error *error)
{
    Buffer *cause = &watcher->cause;
    cause->length = 0;
    if (finding.fault && finding.cause != CAUSE_SILENT)
        buffer_printf(cause, "%s: ", watcher->columns.names.items[finding.column]);
    if (finding.fault)
        buffer_add_text(cause, cause_words(finding.cause));
    /* Rounded down, so that 1 always means as much as an alarm. */
    double score =
        (double)(int)(100 * lesser(isnan(finding.score) ? 0 : finding.score, MOST_SCORE)) / 100;
    const Value values[] = {
        {isnan(finding.score) ? VALUE_NONE : VALUE_NUMBER, .number = score},
        {VALUE_INTEGER, .integer = finding.alarm},
        {VALUE_INTEGER, .integer = finding.fault},
        {finding.fault ? VALUE_TEXT : VALUE_NONE, .text = buffer_span(cause)},
    };
    return buffer_check(cause, error) &&
           echo_record(watcher->echo, values, &watcher->output->buffer, error);
}

/* Only in a zone can a time have two readings, between which the key's last one decides. */
static bool read_time(Watcher *watcher, const Pulse *pulse, Error *error)
{
    if (!watcher->options->time.zone.name)
        return stamp_cache_read(&watcher->cache, &watcher->times, &watcher->stamp, error);
    return time_reader_read(&watcher->times, pulse->started ? pulse->latest : NAN, &watcher->stamp,
                            error);
}

static bool take_record(Watcher *watcher, Error *error)
{
    Roster *roster = &watcher->roster;
    bool timed = watcher->options->time.column.name != NULL;
    Span key;
    if (!watch_columns_welcome(&watcher->columns, error) ||
        !key_reader_read(&watcher->keys, &key, error))
        return false;
    key_reader_watch_series(&watcher->keys, &watcher->records, key);
    Member *member = keys_find(roster->table, key, error);
    const Stamp *stamp = &watcher->stamp;
    if (!member || (timed && !read_time(watcher, &member->pulse, error)))
        return false;
    watcher->rows++;
    if (timed && stamp->form == STAMP_MISSING && watcher->timeless++ == 0)
        records_warn(&watcher->records,
                     "the record has no time, so it takes the last; check --time");

    bool resumes = member->heard_at == 0;
    Beat beat = roster_hear(roster, member, stamp);
    /* Such rows cannot be passed over, or a clock that was set back would blind us. */
    if (resumes && member->pulse.behind > 0 && watcher->overlaps++ == 0)
        records_warn(
            &watcher->records,
            "the time is before the last that --state has had, and rows that come again "
            "raise false alarms; give only new rows, or put esn-resample --state in front");
    const Reading *readings = read_cells(watcher, member, error);
    if (!readings)
        return false;
    Finding finding = sensor_step(&member->sensor, readings, timed, beat.gap, roster_sink(roster));
    if (beat.overdue && !finding.alarm)
        finding =
            (Finding){finding.score >= 1 ? finding.score : 1, true, true, .cause = CAUSE_SILENT};
    return (!watcher->echo || echo_finding(watcher, finding, error)) &&
           output_spill(watcher->output, error);
}

bool watcher_read(Watcher *watcher, Input *input, Error *error)
{
    Records *records = &watcher->records;
    if (records->fields &&
        !reader_memory_note(&watcher->memory, records->fields, watcher->times.orders, error))
        return false;
    close_text(watcher);
    if (!open_text(watcher, input, error))
        return false;
    uint64_t before = watcher->rows;
    ReadStatus status = READ_END;
    while (records->fields && (status = records_next(records, error)) == READ_OK)
        if (!take_record(watcher, error) && !records_tolerate(records, error))
            return false;
    return status == READ_END &&
           (watcher->rows == before || watch_columns_check(&watcher->columns, error));
}

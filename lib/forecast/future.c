#include "forecast/future.h"

#include <math.h>

#include "base/memory.h"
#include "flow/frame_source.h"
#include "flow/input_warnings.h"

typedef struct {
    uint64_t id, rows;
    double latest;
} FutureKey;

typedef struct {
    uint64_t key_id;
    double time;
    uint64_t line;
    double values[]; /* [input] */
} FutureRow;

typedef struct {
    InputReader reader; /* of the known inputs only */
    KeyReader keys;
    InputWarnings warnings;
} FutureText;

static size_t row_bytes(const Future *future)
{
    return sizeof(FutureRow) + future->spec->input_count * sizeof(double);
}

static const FutureRow *row_at(const Future *future, size_t index)
{
    return (const FutureRow *)(future->rows.data + index * row_bytes(future));
}

static int compare_rows(const void *left, const void *right)
{
    const FutureRow *a = left, *b = right;
    if (a->key_id != b->key_id)
        return a->key_id < b->key_id ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static bool open_text(const Spec *spec, Records *records, Input *input, const Column *key,
                      const TextOptions *options, Error *error)
{
    TextList wanted = {0};
    bool ok = expect_plain_text(input, error) && time_column_hints(&spec->time, &wanted, error) &&
              key_name_split(key->name, &wanted, error);
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = !spec->inputs[i].known || column_add_hint(&spec->inputs[i].column, &wanted, error);
    ok = ok && records_open(records, input, options, &wanted, &spec->markers, error);
    text_list_free(&wanted);
    return ok;
}

static bool bind_columns(Future *future, FutureText *text, const Column *key, Error *error)
{
    const Spec *spec = future->spec;
    Records *records = &text->reader.records;
    bool ok = (text->reader.slots = allocate(spec->input_count, sizeof(size_t), error)) &&
              (text->reader.values = allocate(spec->input_count, sizeof(double), error)) &&
              warnings_open(&text->warnings, spec, records->faults.reporter, error);
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = !spec->inputs[i].known || records_want(records, &spec->inputs[i].column,
                                                    COLUMN_REQUIRED, &text->reader.slots[i], error);
    if (!ok)
        return false;
    future->keyed = key_is_in(key, records->layout);
    future->timed = spec->time.column.name && (records->layout->format == FORMAT_LINE_PROTOCOL ||
                                               key_is_in(&spec->time.column, records->layout));
    if (spec->time.column.name && !future->timed)
        report_warning(records->faults.reporter,
                       "%s: has no column %s, so its rows are taken in order, from the step after "
                       "the origin; if it has times, give their column that name",
                       records->name, QUOTED(spec->time.column.name));
    return (key_reader_open(&text->keys, records->fields, future->keyed ? key : &(Column){0},
                            error) ||
            FAIL_AT(error, "%s: ", records->name)) &&
           (!future->timed || time_reader_open(&text->reader.time, &spec->time, records, error));
}

static bool take_record(Future *future, FutureText *text, Error *error)
{
    const Spec *spec = future->spec;
    Span name;
    FutureKey *key =
        key_reader_read(&text->keys, &name, error) ? keys_find(future->keys, name, error) : NULL;
    FutureRow *row = (FutureRow *)buffer_room(&future->rows, row_bytes(future));
    if (!key || !buffer_check(&future->rows, error))
        return false;
    if (key->rows++ == 0)
        *key = (FutureKey){keys_count(future->keys), 1, NAN};
    Stamp stamp = {.seconds = (double)key->rows};
    if (future->timed && !time_reader_read(&text->reader.time, key->latest, &stamp, error))
        return false;
    bool any = false;
    for (size_t i = 0; i < spec->input_count; i++) {
        if (spec->inputs[i].known && !input_reader_value(&text->reader, i, false, error))
            return false;
        row->values[i] = spec->inputs[i].known ? text->reader.values[i] : NAN;
        if (range_excludes(text->warnings.inputs[i].expected, row->values[i]))
            warnings_outside(&text->warnings, &text->reader, i);
        any |= !isnan(row->values[i]);
    }
    if (isnan(stamp.seconds))
        return true;
    *row = (FutureRow){key->id, key->latest = stamp.seconds, text->reader.records.record.line};
    future->rows.length += any ? row_bytes(future) : 0;
    future->count += any;
    return true;
}

double future_bytes(const Future *future)
{
    return (double)future->rows.capacity + (future->keys ? keys_bytes(future->keys) : 0);
}

static bool read_rows(Future *future, FutureText *text, uint64_t max_memory, Error *error)
{
    ReadStatus status;
    while ((status = records_next(&text->reader.records, error)) == READ_OK)
        if ((!take_record(future, text, error) &&
             !records_tolerate(&text->reader.records, error)) ||
            !memory_allows(max_memory, future_bytes(future),
                           "give --future only the rows that are needed", error))
            return false;
    if (future->count > 0)
        qsort(future->rows.data, future->count, row_bytes(future), compare_rows);
    size_t repeats = 0;
    for (size_t i = 1; i < future->count; i++)
        repeats += row_at(future, i)->key_id == row_at(future, i - 1)->key_id &&
                   row_at(future, i)->time == row_at(future, i - 1)->time;
    if (repeats > 0)
        report_warning(text->reader.records.faults.reporter,
                       "%s: %zu rows repeat a time, and the last of each is used; if they are "
                       "other sensors', name the column as in the history",
                       text->reader.records.name, repeats);
    return status == READ_END;
}

bool future_read(Future *future, const char *path, const Spec *spec, const Timeline *timeline,
                 const Column *key, const TextOptions *text, uint64_t max_memory, Error *error)
{
    *future = (Future){spec, .step = timeline->step};
    if (!spec_has_known_inputs(spec)) {
        report_warning(text->reporter, FUTURE_UNUSED, path);
        return true;
    }
    Input input = {0};
    FutureText source = {.reader.spec = spec};
    bool ok = (future->keys = keys_open(sizeof(FutureKey), UINT64_MAX, NULL, error)) &&
              input_open(&input, path, error) &&
              open_text(spec, &source.reader.records, &input, key, text, error) &&
              bind_columns(future, &source, key, error) &&
              read_rows(future, &source, max_memory, error);
    warnings_close(&source.warnings);
    key_reader_close(&source.keys);
    input_reader_close(&source.reader);
    input_close(&input);
    return ok;
}

void future_free(Future *future)
{
    keys_close(future->keys);
    buffer_free(&future->rows);
    *future = (Future){0};
}

/* 0 if the text lacks it. Rows without a key may use a text that has only one. */
static uint64_t id_of(const Future *future, Span key)
{
    Error never;
    if (!future->keyed || (key.length == 0 && keys_count(future->keys) == 1))
        return 1;
    return keys_has(future->keys, key) ? ((FutureKey *)keys_find(future->keys, key, &never))->id
                                       : 0;
}

/* The index of the first row that is not before `mark`. */
static size_t first_from(const Future *future, const FutureRow *mark)
{
    size_t low = 0, high = future->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_rows(row_at(future, middle), mark) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void future_fill(const Future *future, Span key, double time, uint64_t number, double *values)
{
    double wanted = future->timed ? time : (double)number;
    if (future->count == 0 || isnan(wanted))
        return;
    double distance = future->timed ? future->step / 2 : 0.5;
    const FutureRow mark = {id_of(future, key), wanted - distance, UINT64_MAX}, *nearest = NULL;
    /* Of rows with the same time, the last is the latest news. */
    for (size_t i = first_from(future, &mark); i < future->count; i++) {
        const FutureRow *row = row_at(future, i);
        double off = fabs(row->time - wanted);
        if (row->key_id != mark.key_id || off > distance || (off == distance && !nearest))
            break;
        nearest = row;
        distance = off;
    }
    for (size_t i = 0; nearest && i < future->spec->input_count; i++)
        if (!isnan(nearest->values[i]))
            values[i] = nearest->values[i];
}

const char *known_input_missing(const Spec *spec, const double *values)
{
    for (size_t i = 0; i < spec->input_count; i++)
        if (spec->inputs[i].known && isnan(values[i]))
            return spec->inputs[i].column.name;
    return NULL;
}

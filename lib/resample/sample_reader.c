#include "resample/sample_reader.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "resample/long_run.h"
#include "text/number_locale.h"
#include "text/scan.h"

static bool want(SampleReader *reader, char *name, ColumnNeed need, size_t *slot, Error *error)
{
    return records_want(&reader->records, &(Column){.name = name}, need, slot, error);
}

static bool *bound_mark(SampleReader *reader, const ValueColumn *column)
{
    return &reader->column_is_bound[column - reader->columns->items];
}

/* A name that the header has twice becomes NAME.1 the second time, as in pandas. */
static bool bind_column(SampleReader *reader, size_t slot, bool asked, Error *error)
{
    const Fields *fields = reader->records.fields;
    if (hash_index_has(&reader->bound_slots, (uint32_t)slot))
        return true;
    ValueColumn *column =
        value_columns_find(reader->columns, span_of(fields_name(fields, slot)), error);
    for (unsigned copy = 1; column && *bound_mark(reader, column); copy++) {
        Buffer name = {0};
        buffer_printf(&name, "%s.%u", fields_name(fields, slot), copy);
        column = buffer_check(&name, error)
                     ? value_columns_find(reader->columns, buffer_span(&name), error)
                     : NULL;
        buffer_free(&name);
    }
    if (!column || !hash_index_add(&reader->bound_slots, (uint32_t)slot, error))
        return false;
    *bound_mark(reader, column) = true;
    column->asked |= asked;
    column->expected |= !fields->syntax->walk;
    reader->bound[reader->bound_count++] = (BoundColumn){slot, column};
    return true;
}

static bool is_time_or_key(const SampleReader *reader, size_t slot)
{
    bool is_key = false;
    for (size_t i = 0; i < reader->keys.count; i++)
        is_key |= reader->keys.slots[i] == slot;
    return is_key || slot == reader->times.slot || slot == reader->times.clock_slot;
}

/* A rule may give a column's number, and may not name one that the header lacks. */
static bool settle_rules(SampleReader *reader, Error *error)
{
    HowRules *rules = &reader->options->rules;
    TextList *names = &rules->names, settled = {0};
    ColumnNeed need = reader->columns->count == 0 ? COLUMN_REQUIRED : COLUMN_OPTIONAL;
    bool ok = true;
    for (size_t i = 0, slot; ok && i < names->count; i++) {
        const char *name = names->items[i];
        ok = want(reader, names->items[i], need, &slot, error);
        if (ok && slot != NO_SLOT)
            name = fields_name(reader->records.fields, slot);
        ok = ok && text_list_add(&settled, span_of(name), error);
    }
    text_list_free(names);
    *names = settled;
    hash_index_free(&rules->alike);
    return ok && names_index_alike(names, &rules->alike, error);
}

static void notice_field(void *context, Span name)
{
    SampleReader *reader = context;
    Error ignored; /* the field is noticed again in the next record */
    if (reader->unbound.count < MAX_COLUMNS)
        (void)text_list_add(&reader->unbound, name, &ignored);
}

static bool bind_wide(SampleReader *reader, Error *error)
{
    Fields *fields = reader->records.fields;
    const TextList *asked = &reader->options->columns;
    bool ok = fields->syntax->walk || settle_rules(reader, error);
    for (size_t i = 0, slot; ok && i < asked->count; i++)
        ok = want(reader, asked->items[i], COLUMN_REQUIRED, &slot, error) &&
             bind_column(reader, slot, true, error);
    if (asked->count > 0)
        return ok;
    if (fields->syntax->walk) {
        fields_on_unwanted(fields, notice_field, reader);
        return ok;
    }
    for (size_t slot = fields->layout->row_names; ok && slot < layout_width(fields->layout); slot++)
        ok = is_time_or_key(reader, slot) || bind_column(reader, slot, false, error);
    return ok;
}

static bool bind_all(SampleReader *reader, Error *error)
{
    SampleOptions *options = reader->options;
    Records *records = &reader->records;
    TextFormat format = records->layout->format;
    bool is_long = options->pair.count > 0;
    Column key = options->keys.column;
    if (!key.name && !is_long && format == FORMAT_LINE_PROTOCOL)
        key.name = "series";
    reader->columns->by_name |= is_long || format != FORMAT_DELIMITED;
    if (!time_reader_open(&reader->times, &options->time, records, error))
        return false;
    if (!key_reader_open(&reader->keys, records->fields, &key, error))
        return FAIL_AT(error, "%s: ", records->name);
    reader->keys.watching &= !is_long;
    if (!is_long)
        return bind_wide(reader, error);
    bool ok = want(reader, options->pair.items[0], COLUMN_REQUIRED, &reader->name_slot, error) &&
              want(reader, options->pair.items[1], COLUMN_REQUIRED, &reader->value_slot, error);
    /* With a zone, each series may read the same stamp in its own way. */
    reader->may_run = !options->time.zone.name && !is_time_or_key(reader, reader->name_slot) &&
                      !is_time_or_key(reader, reader->value_slot);
    return ok;
}

bool sample_reader_open(SampleReader *reader, SampleOptions *options, ValueColumns *columns,
                        Input *input, Error *error)
{
    reader->options = options;
    reader->columns = columns;
    reader->key = span_of("");
    reader->name_slot = reader->value_slot = NO_SLOT;
    TextList wanted = {0};
    bool ok =
        time_column_hints(&options->time, &wanted, error) &&
        key_name_split(options->keys.column.name, &wanted, error) &&
        text_list_add_all(&wanted, options->pair.count ? &options->pair : &options->columns,
                          error) &&
        records_open(&reader->records, input, &options->text, &wanted, &options->markers, error);
    text_list_free(&wanted);
    return ok && (!reader->records.fields ||
                  (bind_all(reader, error) && value_columns_apply_rules(columns, error)));
}

void sample_reader_close(SampleReader *reader)
{
    key_reader_close(&reader->keys);
    records_close(&reader->records);
    text_list_free(&reader->unbound);
    hash_index_free(&reader->bound_slots);
    buffer_free(&reader->cache.text);
}

static bool bind_newcomers(SampleReader *reader, Error *error)
{
    Fields *fields = reader->records.fields;
    bool ok = true;
    for (size_t i = 0, slot; ok && i < reader->unbound.count; i++) {
        Span name = span_of(reader->unbound.items[i]);
        ok = value_columns_find(reader->columns, name, error) &&
             fields_want_named(fields, name, &slot, error) &&
             bind_column(reader, slot, false, error);
    }
    ok = ok && fields_split(fields, fields->record, error);
    text_list_free(&reader->unbound);
    return ok;
}

/* Text is no error, but a number whose decimal mark is in doubt stays one. */
static __attribute__((noinline)) bool pass_over_word(const Fields *fields, size_t slot,
                                                     ValueColumn *column)
{
    Span text = span_trim(fields_text(fields, slot));
    LocaleNumber number;
    if ((column->asked || column->words <= column->numbers) && locale_number(text, 0, &number) &&
        number.mark && (number.doubtful || number.mark != fields->decimal->mark))
        return false;
    if (column->words++ == 0)
        column->first_word = quoted(text);
    return true;
}

static inline bool read_value(SampleReader *reader, size_t slot, ValueColumn *column, Error *error)
{
    const Fields *fields = reader->records.fields;
    double value;
    if (!fields_number(fields, slot, &value, error)) {
        if (!pass_over_word(fields, slot, column))
            return false;
        value = NAN;
    }
    column->numbers += isnan(value) ? 0 : 1;
    if (!isnan(value) || (column->how == HOW_LEVEL && !fields_missing(fields, slot)))
        reader->samples[reader->count++] =
            (GridSample){.value = value, .column = (uint16_t)(column - reader->columns->items)};
    return true;
}

static __attribute__((noinline)) bool read_wide(SampleReader *reader, Error *error)
{
    if (reader->unbound.count > 0 && !bind_newcomers(reader, error))
        return false;
    bool ours = false;
    for (const BoundColumn *bound = reader->bound; bound < reader->bound + reader->bound_count;
         bound++) {
        if (!fields_present(reader->records.fields, bound->slot))
            continue;
        ours = true;
        if (!read_value(reader, bound->slot, bound->column, error))
            return false;
    }
    if (ours && reader->count == 0)
        reader->samples[reader->count++] = (GridSample){.value = NAN, .column = NO_COLUMN};
    return true;
}

static bool read_long(SampleReader *reader, Error *error)
{
    const Fields *fields = reader->records.fields;
    ValueColumns *columns = reader->columns;
    Span name = fields_text(fields, reader->name_slot);
    if (fields->syntax->walk && !fields_present(fields, reader->value_slot))
        return true;
    if (name.length == 0)
        return fields_missing(fields, reader->value_slot) ||
               FAIL_ROW(error, "column %s: the value has no name; fill it in, or check --long",
                        QUOTED(fields_name(fields, reader->name_slot)));
    ValueColumn *column = value_columns_guess(columns, name);
    if (!column && columns->only_asked && !value_columns_has(columns, name))
        return true;
    if (!column && !(column = value_columns_find(columns, name, error)))
        return false;
    if (columns->only_asked && !column->asked)
        return true;
    /* Each name has a unit of its own. */
    UnitMemory *unit = &fields->units[reader->value_slot];
    *unit = column->unit;
    bool ok = read_value(reader, reader->value_slot, column, error);
    if (unit->state != column->unit.state || *unit->ignored)
        column->unit = *unit;
    return ok;
}

static bool read_record(SampleReader *reader, Error *error)
{
    reader->count = 0;
    reader->split++;
    if (!stamp_cache_read(&reader->cache, &reader->times, &reader->stamp, error) ||
        !(reader->name_slot == NO_SLOT ? read_wide(reader, error) : read_long(reader, error)))
        return false;
    if (reader->count == 0)
        return true;
    if (reader->stamp.form == STAMP_MISSING) {
        if (!isnan(reader->samples[0].value) && ++reader->untimed == 1)
            records_warn(&reader->records, "the record has no time, and is left out; check --time");
        reader->count = 0;
        return true;
    }
    reader->timed++;
    if (reader->keys.count == 0 && !reader->keys.watching)
        return true;
    const char *absent = key_reader_absent(&reader->keys);
    if (absent && !reader->warned_of_key) {
        records_warn(&reader->records, "there is no %s, so the key is left empty; check --key",
                     QUOTED(absent));
        reader->warned_of_key = true;
    }
    if (!key_reader_read(&reader->keys, &reader->key, error))
        return false;
    key_reader_watch_series(&reader->keys, &reader->records, reader->key);
    return true;
}

static void add_run(SampleReader *reader)
{
    reader->samples[0].leads = true;
    if (reader->may_run)
        reader->count += long_run_take(&reader->records, reader->name_slot, reader->value_slot,
                                       reader->columns, reader->samples + 1, MAX_COLUMNS - 1);
}

ReadStatus sample_reader_next(SampleReader *reader, Error *error)
{
    ReadStatus status;
    while ((status = records_next(&reader->records, error)) == READ_OK) {
        if (read_record(reader, error)) {
            if (reader->count > 0) {
                add_run(reader);
                break;
            }
        } else if (!records_tolerate(&reader->records, error)) {
            return READ_FAILED;
        }
    }
    return status;
}

bool sample_reader_check(const SampleReader *reader, Error *error)
{
    const char *name = reader->records.name;
    const Reporter *reporter = reader->options->text.reporter;
    if (reader->timed == 0 && reader->untimed > 0)
        return FAIL(error, "%s: no record has a time in %s; name the right column with --time",
                    name, QUOTED(reader->options->time.column.name));
    if (reader->timed == 0 && reader->split > 0)
        report_warning(reporter, "%s: no record has a number to take; check --long and --columns",
                       name);
    if (reader->untimed > 1)
        report_warning(reporter, "%s: records left out for lack of a time: %" PRIu64, name,
                       reader->untimed);
    return true;
}

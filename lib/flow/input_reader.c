#include "flow/input_reader.h"

#include <math.h>

#include "base/memory.h"
#include "text/number_locale.h"
#include "text/scan.h"

bool columns_keep_apart(const Spec *spec, const Goal *goal, Fields *fields, Error *error)
{
    bool ok = fields_keep_apart(fields, &spec->time.column, error);
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = fields_keep_apart(fields, &spec->inputs[i].column, error);
    for (size_t i = 0; ok && goal && i < goal->target_count; i++) {
        const Target *target = &goal->targets[i];
        if (target->input == NOT_AN_INPUT && target->column.lookup != COLUMN_AS_TYPED)
            ok = fields_keep_apart(fields, &target->column, error);
    }
    return ok;
}

bool inputs_bind(const Spec *spec, Fields *fields, size_t *slots, Error *error)
{
    HashIndex taken = {0};
    bool ok = columns_keep_apart(spec, NULL, fields, error);
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = fields_want(fields, &spec->inputs[i].column, COLUMN_REQUIRED, &slots[i], error) &&
             (!hash_index_has(&taken, (uint32_t)slots[i]) ||
              FAIL(error, "column %s is an input twice; name it once in --inputs",
                   QUOTED(fields_name(fields, slots[i])))) &&
             hash_index_add(&taken, (uint32_t)slots[i], error);
    hash_index_free(&taken);
    return ok;
}

bool input_reader_open(InputReader *reader, const Spec *spec, Input *input,
                       const TextOptions *options, const TextList *more, Error *error)
{
    *reader = (InputReader){.spec = spec};
    Records *records = &reader->records;
    TextList wanted = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = column_add_hint(&spec->inputs[i].column, &wanted, error);
    ok = ok && time_column_hints(&spec->time, &wanted, error) &&
         (!more || text_list_add_all(&wanted, more, error)) &&
         records_open(records, input, options, &wanted, &spec->markers, error);
    text_list_free(&wanted);
    /* A reload may have changed the spec while the first record was awaited. */
    return ok && input_reader_bind(reader, reader->spec, error);
}

bool input_reader_bind(InputReader *reader, const Spec *spec, Error *error)
{
    Records *records = &reader->records;
    free(reader->slots);
    free(reader->values);
    reader->spec = spec;
    reader->slots = allocate(spec->input_count, sizeof(size_t), error);
    reader->values = allocate(spec->input_count, sizeof(double), error);
    records->options.markers = &spec->markers;
    if (!reader->slots || !reader->values)
        return false;
    return !records->fields ||
           (fields_set_markers(records->fields, &spec->markers, error) &&
            inputs_bind(spec, records->fields, reader->slots, error)) ||
           FAIL_AT(error, "%s: ", records->name);
}

bool input_reader_want_time(InputReader *reader, Error *error)
{
    return time_reader_open(&reader->time, &reader->spec->time, &reader->records, error);
}

void input_reader_close(InputReader *reader)
{
    records_close(&reader->records);
    free(reader->slots);
    free(reader->values);
    *reader = (InputReader){0};
}

bool input_reader_foreign(const InputReader *reader)
{
    const Spec *spec = reader->spec;
    const Layout *layout = reader->records.layout;
    Fields *fields = reader->records.fields;
    const size_t *slots = reader->slots;
    if (layout->format == FORMAT_DELIMITED)
        return false;
    for (size_t i = 0; i < spec->input_count; i++)
        if (fields_present(fields, slots[i]))
            return false;
    /* JSON has no measurement to tell by, and its writers often leave a missing value out. */
    bool first_was_ours = false;
    for (size_t i = 0; layout->format == FORMAT_JSON_LINES && i < spec->input_count; i++)
        first_was_ours |= text_list_find(&layout->names, span_of(fields_name(fields, slots[i]))) <
                          layout->names.count;
    return !first_was_ours || fields_have_news(fields);
}

/* 2, 2.0 and 2,0 are one mode, as are on, ON and 1: loggers and spreadsheets respell them. */
SELDOM static size_t find_mode(const SpecInput *input, const Fields *fields, size_t slot)
{
    Span text = span_trim(fields_text(fields, slot));
    size_t mode = text_list_find(&input->modes, text);
    LocaleNumber number, other;
    if (mode < input->modes.count || !locale_number(text, 0, &number))
        return mode;
    for (mode = 0; mode < input->modes.count; mode++)
        if (locale_number(span_of(input->modes.items[mode]), 0, &other) &&
            other.value == number.value)
            break;
    return mode;
}

bool input_read(const SpecInput *input, const Fields *fields, size_t slot, double *value,
                Error *error)
{
    if (input->form == INPUT_CATEGORICAL) {
        *value = fields_missing(fields, slot) ? NAN : (double)find_mode(input, fields, slot);
        return true;
    }
    if (!fields_number(fields, slot, value, error))
        return false;
    if (input->glitchy && range_excludes(input->believed, *value))
        *value = NAN;
    InputRule rule = input_rule(input);
    if (!input_is_absurd(&rule, *value))
        return true;
    return FAIL_ROW(error,
                    "column %s: %s is too large to be a reading; if it marks a missing value, give "
                    "it to esn-gen --na",
                    QUOTED(fields_name(fields, slot)), quoted(fields_text(fields, slot)).text);
}

bool input_reader_met_glitch(const InputReader *reader, size_t input)
{
    double value;
    Error unreadable;
    return reader->spec->inputs[input].glitchy && isnan(reader->values[input]) &&
           fields_number(reader->records.fields, reader->slots[input], &value, &unreadable) &&
           !isnan(value);
}

bool input_reader_value(InputReader *reader, size_t input, bool needed, Error *error)
{
    const Spec *spec = reader->spec;
    double *value = &reader->values[input];
    if (!input_read(&spec->inputs[input], reader->records.fields, reader->slots[input], value,
                    error))
        return false;
    return !isnan(*value) || !needed || spec->missing != MISSING_FAIL ||
           FAIL_ROW(error,
                    "column %s: the value is %s; fill it in, or use esn-gen --missing hold or skip",
                    QUOTED(spec->inputs[input].column.name),
                    input_reader_met_glitch(reader, input) ? "a glitch" : "missing");
}

bool input_reader_values(InputReader *reader, bool needed, Error *error)
{
    for (size_t i = 0; i < reader->spec->input_count; i++)
        if (!input_reader_value(reader, i, needed, error))
            return false;
    return true;
}

bool target_read(const Spec *spec, const Target *target, const Fields *fields, size_t slot,
                 double *value, Error *error)
{
    if (target->input == NOT_AN_INPUT)
        return fields_number(fields, slot, value, error);
    return input_read(&spec->inputs[target->input], fields, slot, value, error);
}

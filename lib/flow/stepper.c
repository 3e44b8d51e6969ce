#include "flow/stepper.h"

#include <math.h>

#include "base/memory.h"
#include "flow/input_reader.h"
#include "flow/input_warnings.h"
#include "num/random.h"

struct Stepper {
    StepperOptions options;
    const Spec *spec;
    const RowSink *sink;
    Reservoir *reservoir;
    KeyTable *key_table;
    KeyStateShape shape;
    InputWarnings warnings;
    Random noise;
    TextList wanted;
    double *values, *scaled; /* of the row at hand */
    void *window;

    /* the text at hand */
    Records records;
    Segment segment;
    size_t *slots;
    size_t time_slot;
    size_t text_count;
};

Stepper *stepper_open(const StepperOptions *options, const RowSink *sink, Error *error)
{
    Stepper *stepper = allocate(1, sizeof *stepper, error);
    if (!stepper)
        return NULL;
    const Spec *spec = options->spec;
    const Reporter *reporter = options->text->reporter;
    *stepper =
        (Stepper){*options, spec, sink, .shape = key_state_shape(spec, sink->key_state_bytes)};
    if (options->noise > 0)
        random_start(&stepper->noise, options->noise_seed, "training noise");
    size_t window_bytes = options->defer_windows ? reservoir_window_bytes(spec) : 0;
    TextList *wanted = &stepper->wanted;
    bool ok = (stepper->reservoir = reservoir_open(spec, error)) &&
              (stepper->key_table =
                   keys_open(key_state_bytes(stepper->shape), sink->key_cap, reporter, error)) &&
              (stepper->values = allocate(spec->input_count, sizeof(double), error)) &&
              (stepper->scaled = allocate(spec->input_count, sizeof(double), error)) &&
              (stepper->slots = allocate(spec->input_count, sizeof(size_t), error)) &&
              (window_bytes == 0 || (stepper->window = allocate_vectors(window_bytes, 1, error))) &&
              warnings_open(&stepper->warnings, spec, reporter, error) &&
              inputs_add_names(spec, wanted, error) &&
              (!options->key->name || text_list_add(wanted, span_of(options->key->name), error)) &&
              (!options->wanted || text_list_add_all(wanted, options->wanted, error));
    if (ok)
        return stepper;
    stepper_close(stepper);
    return NULL;
}

void stepper_close(Stepper *stepper)
{
    if (!stepper)
        return;
    records_close(&stepper->records);
    if (stepper->reservoir)
        reservoir_close(stepper->reservoir);
    keys_close(stepper->key_table);
    warnings_close(&stepper->warnings);
    text_list_free(&stepper->wanted);
    free(stepper->values);
    free(stepper->scaled);
    free(stepper->slots);
    free(stepper->window);
    free(stepper);
}

/* An input that is missing from the start holds its mean, the least surprising value. */
static void start_sequence(const Stepper *stepper, KeyState *key_state)
{
    if (key_state->next_age > 0)
        memset(key_state, 0, key_state_bytes(stepper->shape));
    key_state->time = NAN;
    for (size_t i = 0; i < stepper->spec->input_count; i++) {
        key_state->values[i] = stepper->spec->inputs[i].seen.mean;
        key_state_feedback(key_state, stepper->shape)[i] = NAN;
    }
}

static bool follow_time(Stepper *stepper, KeyState *key_state, Error *error)
{
    double now;
    if (!fields_time(stepper->records.fields, stepper->time_slot, &now, error))
        return false;
    if (isnan(now)) {
        warnings_timeless(&stepper->warnings, &stepper->records);
        return true;
    }
    double step = now - key_state->time; /* NaN for the first time, which then passes both tests */
    if (step < 0)
        warnings_backwards(&stepper->warnings, &stepper->records);
    /* Times near today's are rounded by a few tenths of a microsecond. */
    if (stepper->spec->max_gap > 0 && fabs(step) > stepper->spec->max_gap + 1e-6) {
        warnings_gap(&stepper->warnings, &stepper->records, fabs(step));
        start_sequence(stepper, key_state);
    }
    key_state->time = now;
    return true;
}

static bool take_feedback(Stepper *stepper, KeyState *key_state, size_t input, Error *error)
{
    double value = key_state_feedback(key_state, stepper->shape)[input];
    stepper->values[input] = value;
    return !range_excludes(stepper->options.loop->sane[input], value) ||
           FAIL(error,
                "the closed loop diverged: %s reached %.3g; train with esn-run --noise, or with "
                "esn-tune --simulate",
                QUOTED(stepper->spec->inputs[input].column.name), value);
}

/* Leaves NaN for a missing value that skips the row. */
static bool take_input(Stepper *stepper, KeyState *key_state, size_t i, Error *error)
{
    const ClosedLoop *loop = stepper->options.loop;
    bool fed = loop && loop->mode != LOOP_OPEN && key_state->next_age >= loop->washout &&
               !isnan(key_state_feedback(key_state, stepper->shape)[i]);
    if (fed && loop->mode == LOOP_SIMULATE)
        return take_feedback(stepper, key_state, i, error);

    const Spec *spec = stepper->spec;
    const Fields *fields = stepper->records.fields;
    double *value = &stepper->values[i];
    if (!input_read(&spec->inputs[i], fields, stepper->slots[i], value, error))
        return false;
    if (range_excludes(stepper->warnings.inputs[i].expected, *value))
        warnings_outside(&stepper->warnings, &stepper->records, i, *value);
    if (!isnan(*value))
        return true;

    if (!fed && spec->missing == MISSING_FAIL)
        return FAIL_ROW(
            error,
            "column %s: the value is missing; fill it in, or use esn-gen --missing hold or skip",
            QUOTED(spec->inputs[i].column.name));
    if (!fed && !fields_present(fields, stepper->slots[i]))
        warnings_absent(&stepper->warnings, &stepper->records, i);
    stepper->warnings.inputs[i].missing++;
    if (fed)
        return take_feedback(stepper, key_state, i, error);
    if (spec->missing == MISSING_HOLD)
        *value = key_state->values[i];
    return true;
}

static bool take_inputs(Stepper *stepper, KeyState *key_state, bool *complete, Error *error)
{
    bool all = true;
    if (stepper->spec->time.name && !follow_time(stepper, key_state, error))
        return false;
    for (size_t i = 0; i < stepper->spec->input_count; i++) {
        if (!take_input(stepper, key_state, i, error))
            return false;
        all &= !isnan(stepper->values[i]);
    }
    *complete = all;
    return true;
}

static bool step(Stepper *stepper, KeyState *key_state, Row *row, Error *error)
{
    const Spec *spec = stepper->spec;
    for (size_t i = 0; i < spec->input_count; i++) {
        key_state->values[i] = stepper->values[i];
        stepper->scaled[i] = input_scaled(&spec->inputs[i], stepper->values[i]);
        if (stepper->options.noise > 0)
            stepper->scaled[i] += stepper->options.noise * random_normal(&stepper->noise);
    }
    void *state = key_state_state(key_state, stepper->shape);
    row->features = state;
    row->window = stepper->window;
    if (stepper->window) {
        reservoir_slide(stepper->reservoir, state, stepper->scaled, stepper->window);
        return true;
    }
    return reservoir_step(stepper->reservoir, state, stepper->scaled) ||
           stepper_diverged(spec, error);
}

bool stepper_diverged(const Spec *spec, Error *error)
{
    return FAIL(
        error, "the state diverged; make a spec with --calibrate and %s, and try it with esn-check",
        recipe_is_papers(&spec->recipe) ? "more units or less memory" : "a lower --gain");
}

static bool deliver(Stepper *stepper, KeyState *key_state, Row *row, Error *error)
{
    row->age = key_state->next_age++;
    row->key_state = key_state_sink_part(key_state, stepper->shape);
    row->feedback = key_state_feedback(key_state, stepper->shape);
    return stepper->sink->row(stepper->sink->context, row, error);
}

static Span take_key(Stepper *stepper)
{
    const Segment *segment = &stepper->segment;
    if (!fields_present(segment->fields, segment->key_slot))
        warnings_keyless(&stepper->warnings, &stepper->records, stepper->options.key->name);
    return fields_text(segment->fields, segment->key_slot);
}

static bool take_record(Stepper *stepper, Error *error)
{
    Records *records = &stepper->records;
    Row row = {.record = records->record.text, .line = records->record.line};
    if (inputs_foreign(stepper->spec, records->layout, records->fields, stepper->slots)) {
        warnings_foreign(&stepper->warnings, records);
        row.role = ROW_FOREIGN;
        return stepper->sink->row(stepper->sink->context, &row, error);
    }
    if (stepper->segment.keyed)
        row.key = take_key(stepper);
    KeyState *key_state = keys_find(stepper->key_table, row.key, error);
    if (!key_state)
        return records_tolerate(records, error);
    if (key_state->next_age == 0)
        start_sequence(stepper, key_state);

    bool complete = false;
    bool ok = take_inputs(stepper, key_state, &complete, error) &&
              (!complete || step(stepper, key_state, &row, error));
    if (!ok && !records_tolerate(records, error))
        return false;
    row.role = complete ? ROW_STEPPED : ROW_SKIPPED;
    stepper->warnings.rows++;
    stepper->warnings.skipped += !complete;
    return deliver(stepper, key_state, &row, error);
}

static bool begin_segment(Stepper *stepper, Error *error)
{
    Records *records = &stepper->records;
    Segment *segment = &stepper->segment;
    const Column *key = stepper->options.key;
    const Column *time = &stepper->spec->time;
    *segment = (Segment){records->name,
                         records->layout,
                         records->fields,
                         &records->faults,
                         .keyed = key->name != NULL,
                         .key_slot = NO_SLOT,
                         .spec = stepper->spec};
    if (!inputs_bind(stepper->spec, records->fields, stepper->slots, error))
        return FAIL_AT(error, "%s: ", records->name);
    if (time->name && !records_want(records, time, COLUMN_REQUIRED, &stepper->time_slot, error))
        return false;
    if (key->name && !records_want(records, key, COLUMN_REQUIRED, &segment->key_slot, error))
        return false;
    if (key->name)
        segment->key_name = fields_name(records->fields, segment->key_slot);
    return stepper->sink->begin(stepper->sink->context, segment, error);
}

bool stepper_run(Stepper *stepper, Input *input, Error *error)
{
    Records *records = &stepper->records;
    records_close(records);
    if (!records_open(records, input, stepper->options.text, &stepper->wanted,
                      &stepper->spec->markers, error))
        return false;
    if (!records->layout)
        return true;
    if (stepper->text_count++ > 0)
        keys_clear(stepper->key_table);
    if (!begin_segment(stepper, error))
        return false;
    ReadStatus status;
    while ((status = records_next(records, error)) == READ_OK)
        if (!take_record(stepper, error))
            return false;
    return status == READ_END;
}

static bool generate_row(Stepper *stepper, KeyEntry *entry, bool *made, Error *error)
{
    KeyState *key_state = key_state_of(entry);
    for (size_t i = 0; i < stepper->spec->input_count; i++) {
        if (!take_feedback(stepper, key_state, i, error))
            return false;
        if (isnan(stepper->values[i]))
            return true; /* this key has had no prediction, so it has nothing to go on from */
    }
    *made = true;
    Row row = {.role = ROW_STEPPED, .key = key_text(entry)};
    return step(stepper, key_state, &row, error) && deliver(stepper, key_state, &row, error);
}

bool stepper_generate(Stepper *stepper, Error *error)
{
    bool made = false;
    KeyEntry *entry = stepper->records.layout ? keys_oldest(stepper->key_table) : NULL;
    for (; entry; entry = key_newer(entry))
        if (!generate_row(stepper, entry, &made, error))
            return false;
    return made || FAIL(error, "there is no prediction to go on from; give some data, or a header "
                               "and a --state that this readout saved");
}

void stepper_report(const Stepper *stepper)
{
    warnings_report(&stepper->warnings);
}

KeyTable *stepper_keys(const Stepper *stepper)
{
    return stepper->key_table;
}

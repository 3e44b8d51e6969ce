#include "flow/stepper.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"

/* Enough for a new model with a longer memory than this one. */
enum { LEAST_RECENT_ROWS = 1000, RECENT_WASHOUTS = 4 };

Stepper *stepper_open(const StepperOptions *options, const RowSink *sink, Error *error)
{
    Stepper *stepper = allocate(1, sizeof *stepper, error);
    if (!stepper)
        return NULL;
    const Spec *spec = options->spec;
    const Reporter *reporter = options->text->reporter;
    *stepper = (Stepper){*options,
                         spec,
                         sink,
                         .layout = key_layout(spec),
                         .times = {spec, reporter, .resumed_at = NAN},
                         .blank_row = {.local_time = NAN, .time = NAN}};
    stepper->key_bytes = stepper->layout.sink_at + sink->key_state_bytes;
    TextList *wanted = &stepper->wanted;
    bool simulating = options->loop && options->loop->mode == LOOP_SIMULATE;
    bool ok =
        input_stage_open(&stepper->stage, spec, options->noise, options->noise_seed, error) &&
        (stepper->reservoir = reservoir_open(spec, error)) &&
        (stepper->key_table = keys_open(stepper->key_bytes, sink->key_cap, reporter, error)) &&
        warnings_open(&stepper->warnings, spec, reporter, error) &&
        (!sink->run || options->deferral || simulating ||
         routine_run_open(&stepper->routine, &stepper->stage, stepper->warnings.inputs, error)) &&
        key_name_split(options->key->name, wanted, error) &&
        (!options->wanted || text_list_add_all(wanted, options->wanted, error));
    if (ok && options->defer_windows)
        units_defer(reservoir_units(stepper->reservoir));
    if (ok)
        return stepper;
    stepper_close(stepper);
    return NULL;
}

void stepper_close(Stepper *stepper)
{
    if (!stepper)
        return;
    input_reader_close(&stepper->reader);
    key_reader_close(&stepper->keys);
    routine_run_close(&stepper->routine);
    input_stage_close(&stepper->stage);
    reservoir_close(stepper->reservoir);
    keys_close(stepper->key_table);
    warnings_close(&stepper->warnings);
    time_warnings_close(&stepper->times);
    text_list_free(&stepper->wanted);
    reader_memory_free(&stepper->memory);
    recent_rows_clear(&stepper->recent);
    free(stepper);
}

static bool restart(Stepper *stepper, KeyState state, Error *error)
{
    const Deferral *deferral = stepper->options.deferral;
    if (deferral && !deferral->before_restart(stepper->sink->context, state.next_age, error))
        return false;
    key_state_restart(stepper->spec, state,
                      stepper->key_bytes - (deferral ? deferral->lasting_bytes : 0));
    return true;
}

/* A gap is no reason to stop, and nor is one key among others if bad rows are to be passed over. */
SELDOM static bool survive_divergence(Stepper *stepper, KeyState state, size_t input,
                                      const Row *row, Error *error)
{
    const Records *records = &stepper->reader.records;
    error_set(error, ERROR_DATA,
              "the closed loop diverged: %s reached %.3g; look for a glitch just before, or train "
              "with esn-run --noise or esn-tune --simulate",
              QUOTED(stepper->spec->inputs[input].column.name), state.next_inputs[input]);
    if (stepper->segment.keyed)
        error_prefix(error, "key %s: ", quoted(row->key).text);
    bool filling = stepper->options.loop->mode == LOOP_FILL && !row->generated;
    if (!filling && !(stepper->segment.keyed && records->faults.keep_going))
        return false;
    if (worth_reporting(++stepper->warnings.odd[ODD_DIVERGED]))
        records_warn(records, "%s (the sequence %s)", error->text,
                     row->generated ? "ends" : "starts again");
    stepper->reader.values[input] = NAN;
    return restart(stepper, state, error);
}

static bool take_predicted(Stepper *stepper, KeyState state, size_t input, Row *row, Error *error)
{
    double value = stepper->reader.values[input] = state.next_inputs[input];
    row->fed_back = true;
    return !range_excludes(stepper->options.loop->sane[input], value) ||
           survive_divergence(stepper, state, input, row, error);
}

static bool is_fed(const Stepper *stepper, KeyState state, size_t input)
{
    const ClosedLoop *loop = stepper->options.loop;
    return loop && loop->mode != LOOP_OPEN && *state.next_age >= loop->washout &&
           !isnan(state.next_inputs[input]);
}

/* A new rule for values must be in routine_run.c too. */
static bool take_input(Stepper *stepper, KeyState state, size_t i, Row *row, Error *error)
{
    bool fed = is_fed(stepper, state, i);
    if (fed && stepper->options.loop->mode == LOOP_SIMULATE)
        return take_predicted(stepper, state, i, row, error);

    InputReader *reader = &stepper->reader;
    bool excused = stepper->options.deferral && stepper->options.deferral->may_be_future;
    if (!input_reader_value(reader, i, !fed && !excused, error))
        return false;
    double value = reader->values[i];
    if (range_excludes(stepper->warnings.inputs[i].expected, value) ||
        input_is_far_from_recent(stepper->spec, state.inputs, i, value))
        warnings_outside(&stepper->warnings, reader, i);
    if (!isnan(value) || excused)
        return true;
    if (input_reader_met_glitch(reader, i))
        warnings_glitch(&stepper->warnings, reader, i);
    else if (stepper->warnings.inputs[i].missing++ == 0 && !fed &&
             !fields_present(reader->records.fields, reader->slots[i]))
        records_warn(&reader->records,
                     "the record has no field %s, so it counts as missing; check the name",
                     QUOTED(stepper->spec->inputs[i].column.name));
    return !fed || take_predicted(stepper, state, i, row, error);
}

static inline bool step_on(Stepper *stepper, KeyState state, const double *values, Row *row,
                           Error *error)
{
    const double *scaled = input_stage_take(&stepper->stage, state.inputs, values);
    if (!scaled)
        return true;
    row->features = state.reservoir;
    row->values = values;
    row->inputs = state.inputs->held;
    return reservoir_step(stepper->reservoir, state.reservoir, scaled) ||
           reservoir_diverged(stepper->spec, error);
}

bool stepper_step(Stepper *stepper, KeyState state, const double *values, Row *row, Error *error)
{
    return step_on(stepper, state, values, row, error);
}

static inline bool step(Stepper *stepper, KeyState state, Row *row, Error *error)
{
    if (!stepper->options.deferral)
        return step_on(stepper, state, stepper->reader.values, row, error);
    row->values = stepper->reader.values;
    return true;
}

static bool deliver(Stepper *stepper, KeyState state, Row *row, Error *error)
{
    row->role = row->features ? ROW_STEPPED : ROW_SKIPPED;
    row->age = (*state.next_age)++;
    row->key_state = state.sink;
    row->next_inputs = state.next_inputs;
    return stepper->sink->row(stepper->sink->context, row, error);
}

/* Each missed step is a row whose inputs are all missing. */
static bool bridge(Stepper *stepper, KeyState state, Span key, uint64_t steps, Error *error)
{
    const Spec *spec = stepper->spec;
    if (steps > 0 && spec->missing == MISSING_FAIL) {
        error_set(error, ERROR_ROW,
                  "%" PRIu64 " steps before this row are missing; fill them in, or use esn-gen "
                  "--missing hold or skip",
                  steps);
        if (!records_tolerate(&stepper->reader.records, error))
            return false;
    }
    for (; steps > 0; steps--) {
        Row row = {.key = key,
                   .record = {"", 0},
                   .local_time = NAN,
                   .time = stepper->stamp.seconds - (double)steps * spec->every};
        bool ok = true;
        for (size_t i = 0; ok && i < spec->input_count; i++) {
            stepper->reader.values[i] = NAN;
            ok = !is_fed(stepper, state, i) || take_predicted(stepper, state, i, &row, error);
        }
        if (!ok || !step(stepper, state, &row, error))
            return records_tolerate(&stepper->reader.records, error);
        if (!deliver(stepper, state, &row, error))
            return false;
    }
    return true;
}

/* Sets the row's role if it is not to be stepped. With a step, a row without a time has no place.
 */
SELDOM static bool follow_clock(Stepper *stepper, KeyState state, Row *row, Error *error)
{
    const Spec *spec = stepper->spec;
    Records *records = &stepper->reader.records;
    Stamp stamp;
    /* While old rows come again, it is the row before that tells which pass of a repeated hour this
     * is. */
    bool replaying =
        stepper->stamp.form != STAMP_MISSING && stepper->stamp.seconds < state.inputs->time;
    double previous = replaying ? stepper->stamp.seconds - 1e-3 : state.inputs->time;
    if (!time_reader_read(&stepper->reader.time, previous, &stamp, error)) {
        row->role = spec->every > 0 ? ROW_PASSED : ROW_SKIPPED;
        return records_tolerate(records, error);
    }
    Tick tick = {spec->every > 0 ? TICK_STALE : TICK_NEXT, .seconds = NAN};
    /* Even without a step, a forecast takes no row that its checkpoint has had. */
    if (stepper->options.deferral && spec->every == 0 && stamp.seconds <= state.inputs->time &&
        stamp.seconds <= stepper->times.resumed_at)
        tick.kind = TICK_STALE;
    else if (!isnan(stamp.seconds))
        tick = clock_tick(spec, &state.inputs->time, state.clock, (stepper->stamp = stamp).seconds);
    time_warnings_add(&stepper->times, records, &stamp, tick);
    row->time = stamp.seconds;
    row->local_time = stamp.seconds + stamp.offset;
    if (tick_passes_over(tick))
        row->role = ROW_PASSED;
    else if (tick.kind == TICK_NEXT)
        row->step = tick.seconds;
    else if (!restart(stepper, state, error))
        return false;
    return bridge(stepper, state, row->key, *state.next_age > 0 ? tick.missed : 0, error);
}

static bool take_key(Stepper *stepper, Span *key, Error *error)
{
    const char *absent = key_reader_absent(&stepper->keys);
    if (absent && stepper->warnings.odd[ODD_KEYLESS]++ == 0)
        records_warn(&stepper->reader.records,
                     "the record has no field %s, so it shares one state with all that lack a key; "
                     "check --key",
                     QUOTED(absent));
    return key_reader_read(&stepper->keys, key, error);
}

uint64_t stepper_washout(const Stepper *stepper)
{
    return stepper->options.loop ? stepper->options.loop->washout : stepper->spec->washout;
}

SELDOM static void keep_row(Stepper *stepper, Span record)
{
    const Deferral *deferral = stepper->options.deferral;
    size_t washout = max_size(stepper_washout(stepper), stepper->spec->washout);
    if (!deferral || !deferral->may_be_future)
        recent_rows_add(&stepper->recent, record,
                        LEAST_RECENT_ROWS +
                            keys_count(stepper->key_table) * RECENT_WASHOUTS * washout);
}

static bool take_record(Stepper *stepper, Error *error)
{
    Records *records = &stepper->reader.records;
    Row row = stepper->blank_row;
    row.record = records->record.text;
    row.line = records->record.line;
    if (records->layout->format != FORMAT_DELIMITED && input_reader_foreign(&stepper->reader)) {
        /* Before any row of ours, it may just as well be a misspelt name. */
        if (stepper->warnings.odd[ODD_FOREIGN]++ == 0 && stepper->warnings.rows == 0)
            records_warn(records,
                         "the record has none of the inputs, such as %s, and passes through",
                         QUOTED(stepper->spec->inputs[0].column.name));
        row.role = ROW_FOREIGN;
        return stepper->sink->row(stepper->sink->context, &row, error);
    }
    if (stepper->segment.keyed && !take_key(stepper, &row.key, error))
        return false;
    if (stepper->keys.watching)
        key_reader_watch_series(&stepper->keys, records, row.key);
    void *entry = keys_find(stepper->key_table, row.key, error);
    if (!entry) {
        row.role = ROW_FOREIGN;
        row.key = (Span){0};
        return records_tolerate(records, error) &&
               (records->layout->format == FORMAT_DELIMITED ||
                stepper->sink->row(stepper->sink->context, &row, error));
    }
    KeyState state = key_state_in(&stepper->layout, entry);
    if (*state.next_age == 0 && state.inputs->time == 0) /* not just without rows, but new */
        key_state_start(stepper->spec, state);
    const Deferral *deferral = stepper->options.deferral;
    if (deferral && !deferral->before_record(stepper->sink->context, entry, error))
        return false;

    if (stepper->spec->time.column.name && !follow_clock(stepper, state, &row, error))
        return false;
    if (row.role == ROW_PASSED)
        return stepper->sink->row(stepper->sink->context, &row, error);
    if (stepper->recent.most_bytes > 0)
        keep_row(stepper, row.record);
    if (row.role == ROW_STEPPED) {
        bool ok = true;
        for (size_t i = 0; ok && i < stepper->spec->input_count; i++)
            ok = take_input(stepper, state, i, &row, error);
        if (!(ok && step(stepper, state, &row, error)) && !records_tolerate(records, error))
            return false;
    }
    stepper->warnings.rows++;
    stepper->warnings.odd[ODD_SKIPPED] += !row.values;
    /* A sink reads even a skipped row's targets, and must find the same units through a pipe. */
    for (size_t i = 0; !row.values && i < stepper->spec->input_count; i++)
        fields_learn_unit(records->fields, stepper->reader.slots[i]);
    return deliver(stepper, state, &row, error);
}

/* Takes what rows it can a run at a time, after one that came by itself. */
static bool step_routine_rows(Stepper *stepper, Error *error)
{
    const RowSink *sink = stepper->sink;
    RoutineRun *routine = &stepper->routine;
    if (!sink->run || stepper->segment.keyed || keys_count(stepper->key_table) != 1 ||
        !routine_run_is_due(routine) || !fields_are_separated(stepper->segment.fields))
        return true;
    KeyState state = key_state_in(&stepper->layout, keys_oldest(stepper->key_table)->key_state);
    do {
        RowRun run = routine_run_try(routine, &stepper->reader, stepper->reservoir, state);
        if (run.count > 0 && !sink->run(sink->context, &run, error))
            return false;
        routine_run_keep(routine, &stepper->reader, state, run.count);
        stepper->warnings.rows += run.count;
        for (size_t i = 0; stepper->recent.most_bytes > 0 && i < run.count; i++)
            keep_row(stepper, run.records[i]);
    } while (routine_run_is_due(routine));
    return true;
}

static bool begin_segment(Stepper *stepper, Error *error)
{
    Records *records = &stepper->reader.records;
    Segment *segment = &stepper->segment;
    const Column *key = stepper->options.key, no_key = {0};

    *segment =
        (Segment){records->name,           records->layout,       records->fields,
                  &records->faults,

                  .keys = &stepper->keys,  .spec = stepper->spec, .time = &stepper->reader.time,
                  .stamp = &stepper->stamp};
    if (!input_reader_want_time(&stepper->reader, error))
        return false;
    if (stepper->options.key_optional && !key_is_in(key, records->layout))
        key = &no_key;
    key_reader_close(&stepper->keys);
    if (!key_reader_open(&stepper->keys, records->fields, key, error))
        return FAIL_AT(error, "%s: ", records->name);
    segment->keyed = key->name != NULL;
    segment->key_name = stepper->keys.name.name;
    time_warnings_begin_text(&stepper->times, segment->keyed);
    /* The sink's columns may show that an input was matched with its namesake. */
    return stepper->sink->begin(stepper->sink->context, segment, error) &&
           (inputs_bind(stepper->spec, records->fields, stepper->reader.slots, error) ||
            FAIL_AT(error, "%s: ", records->name));
}

bool stepper_run(Stepper *stepper, Input *input, Error *error)
{
    Records *records = &stepper->reader.records;
    TextOptions text = *stepper->options.text;
    text.memory = stepper->text_count == 0 ? &stepper->memory : NULL;
    if (stepper->recent.most_bytes > 0 && !stepper_note_reading(stepper, error))
        return false;
    input_reader_close(&stepper->reader);
    if (!input_reader_open(&stepper->reader, stepper->spec, input, &text, &stepper->wanted, error))
        return false;
    if (!records->layout)
        return true;
    if (stepper->text_count++ > 0)
        keys_clear(stepper->key_table);
    if (!records->resumed)
        recent_rows_clear(&stepper->recent);
    double *resumed_at = &stepper->times.resumed_at;
    *resumed_at = NAN;
    for (KeyEntry *entry = keys_oldest(stepper->key_table); entry; entry = entry->newer)
        *resumed_at =
            fmax(*resumed_at, key_state_in(&stepper->layout, entry->key_state).inputs->time);
    if (!begin_segment(stepper, error))
        return false;
    if (records->resumed)
        reader_memory_teach(&stepper->memory, records->fields, &stepper->reader.time.orders);
    ReadStatus status;
    while ((status = records_next(records, error)) == READ_OK)
        if (!take_record(stepper, error) || !step_routine_rows(stepper, error))
            return false;
    return status == READ_END;
}

bool stepper_begin_fed(Stepper *stepper, const char *name, const Layout *layout, Error *error)
{
    return records_open_fed(&stepper->reader.records, name, layout, stepper->options.text,
                            &stepper->spec->markers, error) &&
           input_reader_bind(&stepper->reader, stepper->spec, error) &&
           begin_segment(stepper, error);
}

bool stepper_feed(Stepper *stepper, Record record, Error *error)
{
    Records *records = &stepper->reader.records;
    records->record = record;
    return fields_split(records->fields, record.text, error) ? take_record(stepper, error)
                                                             : records_tolerate(records, error);
}

/* The records stay in place, since a read of them may be under way. */
bool stepper_succeed(Stepper *stepper, Stepper *next, Error *error)
{
    stepper_report(stepper);
    Stepper old = *stepper;
    *stepper = *next;
    stepper->reader = old.reader;
    stepper->memory = old.memory;
    stepper->recent = old.recent;
    stepper->stamp = old.stamp;
    stepper->text_count = old.text_count;
    stepper->times.resumed_at = old.times.resumed_at;
    *next = old;
    next->reader = (InputReader){0};
    next->memory = (ReaderMemory){0};
    next->recent = (RecentRows){0};
    stepper_close(next);

    InputReader *reader = &stepper->reader;
    if (!input_reader_bind(reader, stepper->spec, error) ||
        (reader->records.fields && !begin_segment(stepper, error)))
        return false;
    Fields *fields = reader->records.fields;
    if (fields)
        reader_memory_teach(&stepper->memory, fields, &reader->time.orders);
    /* A change of units is one reason to calibrate again. */
    if (fields && fields->units)
        memset(fields->units, 0, fields->unit_room.length);
    stepper->memory.units.length = 0;
    return true;
}

bool stepper_note_reading(Stepper *stepper, Error *error)
{
    const InputReader *reader = &stepper->reader;
    return !reader->records.fields ||
           reader_memory_note(&stepper->memory, reader->records.fields, reader->time.orders, error);
}

static bool generate_row(Stepper *stepper, KeyEntry *entry, bool *made, Error *error)
{
    KeyState state = key_state_in(&stepper->layout, entry->key_state);
    Row row = {.key = entry->key, .local_time = NAN, .generated = true};
    for (size_t i = 0; i < stepper->spec->input_count; i++) {
        if (!take_predicted(stepper, state, i, &row, error))
            return false;
        if (isnan(stepper->reader.values[i]))
            return true; /* this key has had no prediction, so it has nothing to go on from */
    }
    *made = true;
    double seconds = stepper->options.loop->step;
    row.time = seconds > 0 ? state.inputs->time += seconds : NAN;
    return step(stepper, state, &row, error) && deliver(stepper, state, &row, error);
}

bool stepper_generate(Stepper *stepper, Error *error)
{
    bool made = false;
    KeyEntry *entry = stepper->reader.records.layout ? keys_oldest(stepper->key_table) : NULL;
    for (; entry; entry = entry->newer)
        if (!generate_row(stepper, entry, &made, error))
            return false;
    return made || FAIL(error, "there is no prediction to go on from; give some data, or a header "
                               "and a --state that this readout saved");
}

void stepper_report(Stepper *stepper)
{
    warnings_report(&stepper->warnings);
    time_warnings_report(&stepper->times);
}

#include "flow/replay.h"

static bool take_states(Stepper *stepper, const Stepper *twin, Error *error)
{
    for (KeyEntry *entry = keys_oldest(twin->key_table); entry; entry = entry->newer) {
        void *home = keys_find(stepper->key_table, entry->key, error);
        if (!home)
            return false;
        KeyState known = key_state_in(&stepper->layout, home);
        KeyState warm = key_state_in(&stepper->layout, entry->key_state);
        /* A few rows do not show which stamps proved right or wrong before them. */
        if (stepper->spec->every > 0 && known.inputs->time == warm.inputs->time) {
            known.clock->stepped = warm.clock->stepped;
            *warm.clock = *known.clock;
        }
        memcpy(home, entry->key_state, stepper->key_bytes);
    }
    return true;
}

bool stepper_replay(Stepper *stepper, const RowSink *sink, Stepper **twin, Error *error)
{
    const TextOptions silent = {.keep_going = true};
    StepperOptions options = stepper->options;
    options.text = &silent;
    Stepper *replaying = *twin = stepper_open(&options, sink, error);
    if (!replaying)
        return false;
    const ReaderMemory *memory = &stepper->memory;
    Error unread;
    bool going =
        reader_memory_is_set(memory) && stepper_begin_fed(replaying, "", &memory->layout, &unread);
    if (going)
        reader_memory_teach(memory, replaying->reader.records.fields,
                            &replaying->reader.time.orders);
    Cursor rows = recent_rows_all(&stepper->recent);
    for (uint64_t line = 1; going && rows.rest.length > 0; line++)
        going = stepper_feed(replaying, (Record){take_text(&rows, UINT32_MAX), line}, &unread);
    bool ok = take_states(stepper, replaying, error);
    stepper_close(replaying);
    return ok;
}

/* Records that name their fields need not all have them, so one recent row is enough. */
static bool has_had(const Stepper *stepper, Fields *fields, size_t slot, Error *error)
{
    Cursor rows = recent_rows_all(&stepper->recent);
    bool had = slot == NO_SLOT || !fields->syntax->walk || rows.rest.length == 0;
    while (!had && rows.rest.length > 0)
        had = fields_split(fields, take_text(&rows, UINT32_MAX), error) &&
              fields_present(fields, slot);
    return had || FAIL(error, "none of the last %zu records has a field %s", stepper->recent.count,
                       QUOTED(fields_name(fields, slot)));
}

bool stepper_could_read(Stepper *stepper, const Spec *spec, Error *error)
{
    const Layout *layout = stepper->reader.records.layout;
    if (!layout && reader_memory_is_set(&stepper->memory))
        layout = &stepper->memory.layout;
    if (!layout)
        return true;
    InputReader trial = {0};
    bool ok = records_open_fed(&trial.records, "the input", layout, &(TextOptions){0},
                               &spec->markers, error) &&
              input_reader_bind(&trial, spec, error) && input_reader_want_time(&trial, error) &&
              has_had(stepper, trial.records.fields, trial.time.slot, error);
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = has_had(stepper, trial.records.fields, trial.slots[i], error);
    input_reader_close(&trial);
    return ok;
}

#include "resume/takeover.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "flow/replay.h"
#include "format/checkpoint_file.h"
#include "online/forecaster.h"

/* These hold rows, and what was made of them so far. */
static bool outlasts_readout(const StatePart *part)
{
    static const char *const tags[] = {TAG_OUTLOOK, TAG_BACKLOG, "LATE", "VOTE"};
    bool lasts = false;
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        lasts |= memcmp(part->tag, tags[i], TAG_BYTES) == 0;
    return lasts;
}

void takeover_forget_errors(const SinkState *sink, KeyTable *keys, size_t sink_at)
{
    for (size_t i = 0; keys && i < sink->parts.count; i++) {
        const StatePart *part = &sink->parts.parts[i];
        KeyEntry *entry = outlasts_readout(part) ? NULL : keys_oldest(keys);
        for (; entry; entry = entry->newer)
            memset((char *)entry->key_state + sink_at + part->offset, 0, part->bytes);
    }
}

/* A forecast has no row to answer twice, and more use for old rows than for passing them over. */
bool takeover_keeps_times(const Stepper *stepper, const Spec *old, const Column *old_key)
{
    return !stepper->options.deferral && column_same(old_key, stepper->options.key) &&
           column_same(&old->time.column, &stepper->spec->time.column);
}

bool takeover_keep_time(Stepper *stepper, Span key, double time, const StepClock *clock,
                        Error *error)
{
    void *entry = keys_find(stepper->key_table, key, error);
    if (!entry)
        return false;
    KeyState state = key_state_in(&stepper->layout, entry);
    key_state_start(stepper->spec, state);
    state.inputs->time = isfinite(time) ? time : NAN;
    if (stepper->spec->every > 0)
        *state.clock = clock && clock->stepped <= time ? *clock : (StepClock){time, NAN, NAN, NAN};
    return true;
}

static bool ignore_text(void *context, const Segment *segment, Error *error)
{
    (void)context, (void)segment, (void)error;
    return true;
}

static bool ignore_row(void *context, const Row *row, Error *error)
{
    (void)context, (void)row, (void)error;
    return true;
}

bool takeover_warm_up(Stepper *stepper, const SinkState *sink, Error *outcome, Error *error)
{
    const RowSink deaf = {ignore_text, ignore_row, .key_cap = stepper->sink->key_cap};
    if (!(sink->warm_up ? sink->warm_up(sink->context, stepper, error)
                        : stepper_replay(stepper, &deaf, &(Stepper *){0}, error)))
        return false;
    uint64_t washout = stepper_washout(stepper);
    size_t begun = 0, cold = 0;
    for (KeyEntry *entry = keys_oldest(stepper->key_table); entry; entry = entry->newer) {
        uint64_t age = *key_state_in(&stepper->layout, entry->key_state).next_age;
        begun += age > 0;
        cold += age < washout;
    }
    if (begun == 0)
        error_set(outcome, ERROR_DATA,
                  "the sequences start again, with a washout of %" PRIu64 " rows", washout);
    else if (cold == 0)
        error_set(outcome, ERROR_DATA, "the sequences start again, warmed up on the last %zu rows",
                  stepper->recent.count);
    else
        error_set(outcome, ERROR_DATA,
                  "the sequences start again from the last %zu rows, which leaves %zu of %zu in "
                  "their washout of %" PRIu64 " rows",
                  stepper->recent.count, cold, keys_count(stepper->key_table), washout);
    return true;
}

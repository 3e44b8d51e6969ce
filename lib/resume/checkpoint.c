#include "resume/checkpoint.h"

#include <math.h>

#include "base/memory.h"
#include "format/checkpoint_file.h"
#include "format/spec_file.h"
#include "online/forecaster.h"
#include "resume/takeover.h"

enum { SHARED_LEARNED, SHARED_READER, SHARED_ROWS, SHARED_LATELY, SHARED_COUNT };
static const char *const shared_tags[] = {TAG_LEARNED, TAG_READER, TAG_ROWS, TAG_LATELY};

/* A checkpoint that is being read. */
typedef struct {
    const Checkpoint *checkpoint;
    FrameReader *reader;
    CheckpointHead head, ours;
    Spec other_spec; /* empty if it is ours */
    bool same_purpose, same_readout;
    char *shared;
} Restoring;

static const Reporter *reporter_of(const Checkpoint *checkpoint)
{
    return checkpoint->stepper->options.text->reporter;
}

static CheckpointHead describe(const Checkpoint *checkpoint)
{
    const Stepper *stepper = checkpoint->stepper;
    const SinkState *sink = checkpoint->sink;
    CheckpointHead head = {sink->purpose, sink->readout, *stepper->options.key,
                           keys_count(stepper->key_table), .each = stepper->layout.parts};
    state_layout_append(&head.each, &sink->parts);
    return head;
}

static bool has_part(const CheckpointHead *head, const char *tag)
{
    return state_layout_find(&head->each, tag) != NULL;
}

static bool state_is_finite(const Spec *spec, KeyState state)
{
    bool finite = spec->every == 0 || isnan(state.inputs->time) ||
                  (state.clock->stepped <= state.inputs->time);
    for (size_t i = 0; i < spec->input_count; i++)
        finite &= spec->inputs[i].form == INPUT_NUMBER ? isfinite(state.inputs->held[i]) != 0
                                                       : !isinf(state.inputs->held[i]);
    for (size_t i = 0, count = spec_blocks(spec).elements; i < count; i++)
        finite &= isfinite(element_get(spec->recipe.precision, state.reservoir, i)) != 0;
    return finite;
}

static bool restore_keys(const Restoring *job, const StateLayout *wanted, Error *error)
{
    const Stepper *stepper = job->checkpoint->stepper;
    for (size_t i = 0; job->reader->version > 1 && i < wanted->count; i++) {
        const StatePart *stored = state_layout_find(&job->head.each, wanted->parts[i].tag);
        if (stored && stored->bytes != wanted->parts[i].bytes)
            return container_damaged(job->reader, "a part has the wrong size", error);
    }
    for (uint64_t i = 0; i < job->head.key_count; i++) {
        Span key;
        void *entry = checkpoint_read_key(job->reader, &key, error)
                          ? keys_find(stepper->key_table, key, error)
                          : NULL;
        if (!entry)
            return false;
        KeyState state = key_state_in(&stepper->layout, entry);
        key_state_start(stepper->spec, state);
        if (!checkpoint_read_state(job->reader, &job->head, wanted, entry, error))
            return false;
        if (!state_is_finite(stepper->spec, state))
            return container_damaged(job->reader, "a state is not finite", error);
    }
    return true;
}

static bool restore_times(const Restoring *job, Error *error)
{
    Stepper *stepper = job->checkpoint->stepper;
    bool kept = takeover_keeps_times(
        stepper, job->other_spec.inputs ? &job->other_spec : stepper->spec, &job->head.key);
    StateLayout wanted = {0};
    state_layout_add(&wanted, TAG_AGE, 1, sizeof(uint64_t));
    state_layout_add(&wanted, "TIME", 1, sizeof(double));
    state_layout_add(&wanted, "STEP", sizeof(StepClock) / sizeof(double), sizeof(double));
    bool ok = true;
    for (uint64_t i = 0; ok && i < job->head.key_count; i++) {
        struct {
            uint64_t age;
            double time;
            StepClock clock;
        } old = {0, NAN, {NAN, NAN, NAN, NAN}};
        Span key;
        char name[MAX_NAME_BYTES];
        if (!checkpoint_read_key(job->reader, &key, error))
            return false;
        key.text = memcpy(name, key.text, key.length);
        ok = checkpoint_read_state(job->reader, &job->head, &wanted, &old, error) &&
             (!kept || takeover_keep_time(stepper, key, old.time, &old.clock, error));
    }
    return ok;
}

static Span shared_part(const Restoring *job, size_t which)
{
    const StatePart *part = state_layout_find(&job->head.shared, shared_tags[which]);
    return part ? (Span){job->shared + part->offset, part->bytes} : (Span){"", 0};
}

/* Reads to the end, and gives the stepper its own. */
static bool restore_shared(Restoring *job, Error *error)
{
    const Checkpoint *checkpoint = job->checkpoint;
    Stepper *stepper = checkpoint->stepper;
    const size_t most[] = {adapter_learned_bytes(checkpoint->sink->adapter),
                           MAX_READER_MEMORY_BYTES, MOST_RECENT_BYTES,
                           adapter_lately(checkpoint->sink->adapter).length};
    StateLayout wanted = {0};
    for (size_t i = 0; i < SHARED_COUNT; i++) {
        const StatePart *stored = state_layout_find(&job->head.shared, shared_tags[i]);
        if (stored && stored->bytes <= most[i])
            state_layout_add(&wanted, stored->tag, stored->bytes, 1);
    }
    if (!(job->shared = allocate(wanted.end, 1, error)) ||
        !checkpoint_read_end(job->reader, &job->head, &wanted, job->shared, error))
        return false;
    job->head.shared = wanted;
    Cursor rows = {.rest = shared_part(job, SHARED_ROWS)};
    while (!rows.failed && rows.rest.length > 0)
        recent_rows_add(&stepper->recent, take_text(&rows, MAX_RECORD_BYTES), SIZE_MAX);
    if (rows.failed)
        return container_damaged(job->reader, "the recent rows are malformed", error);
    return reader_memory_decode(&stepper->memory, shared_part(job, SHARED_READER), error) ||
           FAIL_AT(error, "%s: ", checkpoint->path);
}

static bool has_more_parts(const StateLayout *layout, const StateLayout *than)
{
    bool more = false;
    for (size_t i = 0; i < layout->count; i++)
        more |= !state_layout_find(than, layout->parts[i].tag);
    return more;
}

static bool go_on(Restoring *job, Error *error)
{
    const Checkpoint *checkpoint = job->checkpoint;
    const Stepper *stepper = checkpoint->stepper;
    Adapter *adapter = checkpoint->sink->adapter;
    const char *path = checkpoint->path;
    bool learned = state_layout_find(&job->head.shared, TAG_LEARNED) != NULL;
    if (learned && !adapter)
        return FAIL(error,
                    "%s: holds what esn-apply --adapt has learned, which this run would lose; give "
                    "--adapt, or " START_COLD,
                    path);
    StateLayout wanted = job->same_purpose ? job->ours.each : stepper->layout.parts;
    const StatePart *outlook = state_layout_find(&job->ours.each, TAG_OUTLOOK);
    if (outlook && !job->same_purpose)
        wanted.parts[wanted.count++] = *outlook;
    if (!job->same_purpose && has_more_parts(&job->head.each, &wanted))
        report_warning(reporter_of(checkpoint),
                       "%s: was saved with other targets or options; the reservoirs go on, but "
                       "intervals, alarms and verdicts start again",
                       path);
    if (!restore_keys(job, &wanted, error) || !restore_shared(job, error))
        return false;
    /* A readout that --save replaced with what was learned is not a new one. */
    Span weights = shared_part(job, SHARED_LEARNED);
    if (job->same_readout || (learned && adapter_has_weights_of(adapter, weights)))
        return !learned ||
               adapter_restore(adapter, weights, shared_part(job, SHARED_LATELY), error) ||
               FAIL_AT(error, "%s: ", path);
    takeover_forget_errors(checkpoint->sink, stepper->key_table, stepper->layout.sink_at);
    if (learned || (job->same_purpose && has_part(&job->ours, "RING")))
        report_note(reporter_of(checkpoint), "%s: the readout is new, so %s", path,
                    learned ? "--adapt, intervals and alarms start again from it"
                            : "intervals and alarms start again");
    return true;
}

/* A slip in --state must not cost another service its checkpoint. */
static bool is_of_this_feed(const Restoring *job)
{
    const Stepper *stepper = job->checkpoint->stepper;
    const Spec *spec = stepper->spec, *other = &job->other_spec;
    const TextList *columns = &stepper->memory.layout.names;
    bool related = !other->inputs || (job->same_purpose && job->checkpoint->sink->warm_up);
    for (const SpecInput *input = spec->inputs; input < spec->inputs + spec->input_count; input++) {
        related |= text_list_find(columns, span_of(input->column.name)) < columns->count;
        for (size_t i = 0; !related && i < other->input_count; i++)
            related |= column_same(&input->column, &other->inputs[i].column);
    }
    return related;
}

static bool start_again(Restoring *job, const char *change, Error *error)
{
    const Checkpoint *checkpoint = job->checkpoint;
    if (!restore_times(job, error) || !restore_shared(job, error))
        return false;
    if (!is_of_this_feed(job))
        return FAIL(error,
                    "%s: is a checkpoint of another spec, and of a text without the input "
                    "%s; " START_COLD,
                    checkpoint->path, QUOTED(checkpoint->stepper->spec->inputs[0].column.name));
    if (job->other_spec.inputs)
        checkpoint->stepper->memory.units.length = 0; /* as in stepper_succeed */
    Error outcome;
    if (!takeover_warm_up(checkpoint->stepper, checkpoint->sink, &outcome, error))
        return false;
    report_warning(reporter_of(checkpoint), "%s: was saved with %s, so %s", checkpoint->path,
                   change, outcome.text);
    return true;
}

static bool restore(Restoring *job, Error *error)
{
    const CheckpointHead *head = &job->head, *ours = &job->ours;
    const Checkpoint *checkpoint = job->checkpoint;
    const char *path = checkpoint->path;
    job->same_purpose = digest_equal(&head->purpose, &ours->purpose);
    job->same_readout = !job->other_spec.inputs && digest_equal(&head->readout, &ours->readout);
    bool same_key = column_same(&head->key, &ours->key);
    bool key_optional = checkpoint->stepper->options.key_optional;
    if (!same_key && !(key_optional && (!head->key.name || !job->same_readout)))
        return FAIL(error, "%s: was saved with %s%s; do the same, or " START_COLD, path,
                    head->key.name ? "--key " : "no --key",
                    head->key.name ? key_name_quoted(head->key.name).text : "");
    /* Such a state lacks the rows of its backlog, so no part of it serves another purpose. */
    bool lags = has_part(head, TAG_BACKLOG) && !(job->same_purpose && has_part(ours, TAG_BACKLOG));
    if (lags && (job->same_readout || !has_part(ours, TAG_BACKLOG)))
        return FAIL(error,
                    "%s: serves only esn-forecast, with the targets, horizons and --interval that "
                    "saved it; use those, or " START_COLD,
                    path);

    if (job->other_spec.inputs)
        return start_again(job, "another spec", error);
    if (!same_key && head->key.name)
        return start_again(job, "another key", error);
    bool outlook_suits = has_part(head, TAG_OUTLOOK) &&
                         (job->same_purpose || (job->same_readout && !has_part(ours, "LATE")));
    if (lags || (has_part(ours, TAG_OUTLOOK) && !outlook_suits))
        return start_again(job, "another kind of readout, or other options", error);
    if (!same_key)
        report_warning(
            reporter_of(checkpoint),
            "%s: was saved with no --key, so rows that have the readout's %s start afresh", path,
            key_name_quoted(ours->key.name).text);
    return go_on(job, error);
}

static bool read_other_spec(Restoring *job, Error *error)
{
    Input input;
    FrameReader reader = {.input = &input};
    bool ok = input_open(&input, job->checkpoint->path, error) &&
              container_read_head(&reader, FILE_CHECKPOINT, error) &&
              spec_read(&reader, job->checkpoint->max_memory, &job->other_spec, error);
    input_close(&input);
    return ok;
}

static bool read_file(void *context, FrameReader *reader, Error *error)
{
    Restoring job = {context, reader, .ours = describe(context)};
    const Spec *spec = job.checkpoint->stepper->spec;
    Digest theirs;
    bool ok = container_read_head(reader, FILE_CHECKPOINT, error) &&
              spec_pass_over(reader->input, &theirs, error) &&
              (digest_equal(&theirs, &spec->digest) || read_other_spec(&job, error)) &&
              checkpoint_read_head(reader, job.other_spec.inputs ? &job.other_spec : spec,
                                   &job.head, error) &&
              restore(&job, error);
    column_free(&job.head.key);
    spec_free(&job.other_spec);
    free(job.shared);
    return ok;
}

static bool write_file(void *context, FrameWriter *writer, Error *error)
{
    const Checkpoint *checkpoint = context;
    const SinkState *sink = checkpoint->sink;
    Stepper *stepper = checkpoint->stepper;
    if (!stepper_note_reading(stepper, error))
        return false;
    const Span shared[] = {adapter_learned(sink->adapter), buffer_span(&stepper->memory.encoded),
                           recent_rows_all(&stepper->recent).rest, adapter_lately(sink->adapter)};
    CheckpointHead head = describe(checkpoint);
    for (size_t i = 0; i < SHARED_COUNT; i++)
        state_layout_add(&head.shared, shared_tags[i], shared[i].length, 1);
    bool ok = checkpoint_write_head(writer, stepper->spec, &head, error);
    for (KeyEntry *entry = keys_oldest(stepper->key_table); ok && entry; entry = entry->newer)
        ok = checkpoint_write_key(writer, &head, entry->key,
                                  sink->state_to_save
                                      ? sink->state_to_save(sink->context, entry->key_state)
                                      : entry->key_state,
                                  error);
    return ok && checkpoint_write_end(writer, shared, SHARED_COUNT, error);
}

bool checkpoint_open(Checkpoint *checkpoint, Error *error)
{
    checkpoint->file = (StateFile){checkpoint->path, read_file, write_file, .context = checkpoint};
    return state_file_open(&checkpoint->file, error);
}

size_t checkpoint_staging_bytes(const Checkpoint *checkpoint)
{
    return checkpoint->path ? adapter_learned_bytes(checkpoint->sink->adapter) : 0;
}

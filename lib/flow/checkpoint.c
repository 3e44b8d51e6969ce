#include "flow/checkpoint.h"

#include <math.h>

#include "base/memory.h"
#include "format/checkpoint_file.h"
#include "format/spec_file.h"

static CheckpointHead describe(const Checkpoint *checkpoint)
{
    const CheckpointExtras *extras = checkpoint->extras;
    CheckpointHead head = {extras->purpose, extras->readout, *checkpoint->key,
                           keys_count(checkpoint->key_table),
                           .each = key_layout(checkpoint->spec).parts};
    state_layout_append(&head.each, &extras->parts);
    state_layout_add(&head.shared, TAG_LEARNED, adapter_learned(extras->adapter).length, 1);
    return head;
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

static bool restore_keys(const Checkpoint *checkpoint, FrameReader *reader,
                         const CheckpointHead *head, const StateLayout *wanted, Error *error)
{
    KeyLayout layout = key_layout(checkpoint->spec);
    for (uint64_t i = 0; i < head->key_count; i++) {
        Span key;
        void *entry = checkpoint_read_key(reader, &key, error)
                          ? keys_find(checkpoint->key_table, key, error)
                          : NULL;
        if (!entry)
            return false;
        KeyState state = key_state_in(&layout, entry);
        key_state_start(checkpoint->spec, state);
        if (!checkpoint_read_state(reader, head, wanted, entry, error))
            return false;
        if (!state_is_finite(checkpoint->spec, state))
            return container_damaged(reader, "a state is not finite", error);
    }
    return true;
}

/* A readout that --save replaced with what was learned is not a new one. */
static bool resume_learning(const Checkpoint *checkpoint, const CheckpointHead *head, Span learned,
                            Error *error)
{
    const CheckpointExtras *extras = checkpoint->extras;
    if (digest_equal(&head->readout, &extras->readout) ||
        adapter_has_weights_of(extras->adapter, learned))
        return adapter_restore(extras->adapter, learned, error) ||
               FAIL_AT(error, "%s: ", checkpoint->path);
    report_warning(checkpoint->reporter, "%s: the readout is new, so --adapt starts again from it",
                   checkpoint->path);
    return true;
}

static bool restore_learned(const Checkpoint *checkpoint, FrameReader *reader,
                            const CheckpointHead *head, const StateLayout *wanted, Error *error)
{
    const StatePart *stored = state_layout_find(&head->shared, TAG_LEARNED);
    if (stored && wanted->count == 0)
        return FAIL(error,
                    "%s: holds what esn-apply --adapt has learned, which this run would lose; give "
                    "--adapt, or " START_COLD,
                    checkpoint->path);
    char *learned = allocate(wanted->end, 1, error);
    bool ok =
        learned && checkpoint_read_end(reader, head, wanted, learned, error) &&
        (!stored ||
         resume_learning(checkpoint, head,
                         (Span){learned, stored->bytes == wanted->end ? wanted->end : 0}, error));
    free(learned);
    return ok;
}

static bool has_more_parts(const StateLayout *layout, const StateLayout *than)
{
    bool more = false;
    for (size_t i = 0; i < layout->count; i++)
        more |= !state_layout_find(than, layout->parts[i].tag);
    return more;
}

static bool restore(const Checkpoint *checkpoint, FrameReader *reader, const CheckpointHead *head,
                    Error *error)
{
    CheckpointHead ours = describe(checkpoint);
    const char *path = checkpoint->path;
    if (!head->key.name && checkpoint->key_optional)
        report_warning(
            checkpoint->reporter,
            "%s: was saved with no --key, so rows that have the readout's %s start afresh", path,
            key_name_quoted(ours.key.name).text);
    else if (!column_same(&head->key, &ours.key))
        return FAIL(error, "%s: was saved with %s%s; do the same, or " START_COLD, path,
                    head->key.name ? "--key " : "no --key",
                    head->key.name ? key_name_quoted(head->key.name).text : "");

    StateLayout stepping = key_layout(checkpoint->spec).parts;
    bool same_purpose = digest_equal(&head->purpose, &ours.purpose);
    /* Such a state lacks the rows of its backlog, so no part of it serves another purpose. */
    if (state_layout_find(&head->each, TAG_BACKLOG) &&
        !(same_purpose && state_layout_find(&ours.each, TAG_BACKLOG)))
        return FAIL(error,
                    "%s: serves only esn-forecast, with the targets, horizons and --interval that "
                    "saved it; use those, or " START_COLD,
                    path);
    if (!same_purpose && has_more_parts(&head->each, &stepping))
        report_warning(checkpoint->reporter,
                       "%s: was saved with other targets or options; the reservoirs go on, but "
                       "intervals, alarms and verdicts start again",
                       path);
    const StateLayout *wanted = same_purpose ? &ours.each : &stepping;
    for (size_t i = 0; reader->version > 1 && i < wanted->count; i++) {
        const StatePart *stored = state_layout_find(&head->each, wanted->parts[i].tag);
        if (stored && stored->bytes != wanted->parts[i].bytes)
            return container_damaged(reader, "a part has the wrong size", error);
    }
    return restore_keys(checkpoint, reader, head, wanted, error) &&
           restore_learned(checkpoint, reader, head, &ours.shared, error);
}

static bool read_head(const Checkpoint *checkpoint, FrameReader *reader, CheckpointHead *head,
                      Error *error)
{
    const Spec *spec = checkpoint->spec;
    Digest theirs;
    if (!container_read_head(reader, FILE_CHECKPOINT, error) ||
        !spec_pass_over(reader->input, &theirs, error))
        return false;
    if (!digest_equal(&theirs, &spec->digest))
        return FAIL(error,
                    "%s: is a checkpoint of another spec (digest %.12s, not %.12s); " START_COLD,
                    checkpoint->path, digest_hex(&theirs).text, digest_hex(&spec->digest).text);
    return checkpoint_read_head(reader, spec, head, error);
}

static bool read_file(void *context, FrameReader *reader, Error *error)
{
    CheckpointHead head = {0};
    bool ok = read_head(context, reader, &head, error) && restore(context, reader, &head, error);
    column_free(&head.key);
    return ok;
}

static bool write_file(void *context, FrameWriter *writer, Error *error)
{
    const Checkpoint *checkpoint = context;
    const CheckpointExtras *extras = checkpoint->extras;
    Span learned = adapter_learned(extras->adapter);
    CheckpointHead head = describe(checkpoint);
    bool ok = checkpoint_write_head(writer, checkpoint->spec, &head, error);
    for (KeyEntry *entry = keys_oldest(checkpoint->key_table); ok && entry; entry = entry->newer)
        ok = checkpoint_write_key(writer, &head, entry->key,
                                  extras->state_to_save
                                      ? extras->state_to_save(extras->context, entry->key_state)
                                      : entry->key_state,
                                  error);
    return ok && checkpoint_write_end(writer, &head, learned.text, error);
}

bool checkpoint_open(Checkpoint *checkpoint, Error *error)
{
    checkpoint->file = (StateFile){checkpoint->path, read_file, write_file, .context = checkpoint};
    return state_file_open(&checkpoint->file, error);
}

void checkpoint_close(Checkpoint *checkpoint)
{
    state_file_close(&checkpoint->file);
}

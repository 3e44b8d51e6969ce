#include "flow/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "format/checkpoint_file.h"
#include "format/spec_file.h"

#define START_COLD "remove it to start cold, or give another --state"

/* The lock is on a file of its own, because each save replaces the checkpoint's inode. */
static bool take_lock(Checkpoint *checkpoint, Error *error)
{
    char *resolved = realpath(checkpoint->path, NULL);
    Buffer name = {0};
    buffer_printf(&name, "%s.lock", resolved ? resolved : checkpoint->path);
    free(resolved);
    bool ok = buffer_check(&name, error);
    if (ok) {
        checkpoint->lock_fd = open(name.data, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        ok = checkpoint->lock_fd >= 0 && flock(checkpoint->lock_fd, LOCK_EX | LOCK_NB) == 0;
        if (!ok && errno == EWOULDBLOCK)
            error_set(error, ERROR_DATA,
                      "%s: is locked by another process; stop that one, or give another --state",
                      checkpoint->path);
        else if (!ok)
            error_set(error, ERROR_DATA,
                      "%s: cannot lock: %s; put --state in a directory that can be written",
                      name.data, strerror(errno));
    }
    buffer_free(&name);
    return ok;
}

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
    bool finite = true;
    for (size_t i = 0; i < spec->input_count; i++)
        finite &= isfinite(state.inputs->held[i]) != 0;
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
    if (!column_same(&head->key, &ours.key))
        return FAIL(error, "%s: was saved with %s%s; do the same, or " START_COLD, path,
                    head->key.name ? "--key " : "no --key",
                    head->key.name ? QUOTED(head->key.name) : "");

    StateLayout stepping = key_layout(checkpoint->spec).parts;
    bool same_purpose = digest_equal(&head->purpose, &ours.purpose);
    if (!same_purpose && has_more_parts(&head->each, &stepping))
        report_warning(checkpoint->reporter,
                       "%s: was saved with other targets or options; the reservoirs go on, but "
                       "intervals, alarms and verdicts start again",
                       path);
    return restore_keys(checkpoint, reader, head, same_purpose ? &ours.each : &stepping, error) &&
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

bool checkpoint_open(Checkpoint *checkpoint, Error *error)
{
    struct stat status;
    if (strcmp(checkpoint->path, "-") == 0 ||
        (stat(checkpoint->path, &status) == 0 && !S_ISREG(status.st_mode)))
        return FAIL(error, "%s: is not a regular file; give --state one", checkpoint->path);
    if (!take_lock(checkpoint, error))
        return false;
    if (stat(checkpoint->path, &status) != 0 && errno == ENOENT)
        return true;
    Input input;
    FrameReader reader = {.input = &input};
    CheckpointHead head = {0};
    bool ok = input_open(&input, checkpoint->path, error) &&
              read_head(checkpoint, &reader, &head, error) &&
              restore(checkpoint, &reader, &head, error);
    column_free(&head.key);
    input_close(&input);
    return ok;
}

bool checkpoint_prepare(Checkpoint *checkpoint, Error *error)
{
    Span learned = adapter_learned(checkpoint->extras->adapter);
    CheckpointHead head = describe(checkpoint);
    output_close(&checkpoint->pending);
    FrameWriter writer = {.output = &checkpoint->pending};
    bool ok = output_open_locked(&checkpoint->pending, checkpoint->path, error) &&
              checkpoint_write_head(&writer, checkpoint->spec, &head, error);
    for (KeyEntry *entry = keys_oldest(checkpoint->key_table); ok && entry; entry = entry->newer)
        ok = checkpoint_write_key(&writer, &head, entry->key, entry->key_state, error);
    ok = ok && checkpoint_write_end(&writer, &head, learned.text, error) &&
         output_flush(&checkpoint->pending, error);
    if (!ok)
        output_close(&checkpoint->pending);
    return ok;
}

bool checkpoint_commit(Checkpoint *checkpoint, Error *error)
{
    bool ok = output_commit(&checkpoint->pending, error);
    output_close(&checkpoint->pending);
    return ok;
}

void checkpoint_close(Checkpoint *checkpoint)
{
    output_close(&checkpoint->pending);
    if (checkpoint->lock_fd > 0)
        (void)close(checkpoint->lock_fd);
    checkpoint->lock_fd = 0;
}

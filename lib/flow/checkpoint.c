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

static CheckpointHead describe(const Checkpoint *checkpoint, Span learned)
{
    return (CheckpointHead){
        .purpose = checkpoint->extras->purpose,
        .readout = checkpoint->extras->readout,
        .key = *checkpoint->key,
        .key_count = keys_count(checkpoint->key_table),
        .receiver_bytes = checkpoint->sink_bytes,
        .learned_bytes = learned.length,
    };
}

static CheckpointKeyState parts_of(const Checkpoint *checkpoint, KeyState *key_state)
{
    KeyStateShape shape = key_state_shape(checkpoint->spec, checkpoint->sink_bytes);
    return (CheckpointKeyState){key_state->next_age,
                                key_state->time,
                                key_state->values,
                                key_state_feedback(key_state, shape),
                                key_state_state(key_state, shape),
                                key_state_sink_part(key_state, shape)};
}

static bool key_state_is_finite(const Spec *spec, const CheckpointKeyState *key_state)
{
    bool finite = true;
    for (size_t i = 0; i < spec->input_count; i++)
        finite &= isfinite(key_state->held[i]) != 0;
    for (size_t i = 0, count = reservoir_state_elements(spec); i < count; i++)
        finite &= isfinite(element_get(spec->recipe.precision, key_state->state, i)) != 0;
    return finite;
}

static bool restore_key_state(const Checkpoint *checkpoint, FrameReader *reader,
                              const CheckpointHead *head, bool with_sink_part, Error *error)
{
    Span key;
    if (!checkpoint_read_key(reader, &key, error))
        return false;
    KeyState *key_state = keys_find(checkpoint->key_table, key, error);
    if (!key_state)
        return false;
    CheckpointKeyState parts = parts_of(checkpoint, key_state);
    if (!with_sink_part)
        parts.receiver = NULL;
    if (!checkpoint_read_key_state(reader, head, &parts, error))
        return false;
    key_state->next_age = parts.next_age;
    key_state->time = parts.time;
    return key_state_is_finite(checkpoint->spec, &parts) ||
           container_damaged(reader, "a state is not finite", error);
}

/* A readout that --save replaced with what was learned is not a new one. */
static bool resume_learning(const Checkpoint *checkpoint, const CheckpointHead *head, Span learned,
                            Error *error)
{
    const CheckpointExtras *extras = checkpoint->extras;
    if (digest_equal(&head->readout, &extras->readout) ||
        forecaster_has_weights_of(extras->forecaster, learned))
        return forecaster_restore(extras->forecaster, learned, error) ||
               FAIL_AT(error, "%s: ", checkpoint->path);
    report_warning(checkpoint->reporter, "%s: the readout is new, so --adapt starts again from it",
                   checkpoint->path);
    return true;
}

static bool restore_learned(const Checkpoint *checkpoint, FrameReader *reader,
                            const CheckpointHead *head, Error *error)
{
    const CheckpointExtras *extras = checkpoint->extras;
    Span fresh = forecaster_learned(extras->forecaster);
    if (head->learned_bytes == 0)
        return checkpoint_read_end(reader, head, NULL, error);
    if (fresh.length == 0)
        return FAIL(error,
                    "%s: holds what esn-apply --adapt has learned, which this run would lose; give "
                    "--adapt, or " START_COLD,
                    checkpoint->path);
    if (head->learned_bytes != fresh.length)
        return checkpoint_read_end(reader, head, NULL, error) &&
               resume_learning(checkpoint, head, (Span){0}, error);
    char *learned = allocate(fresh.length, 1, error);
    bool ok = learned && checkpoint_read_end(reader, head, learned, error) &&
              resume_learning(checkpoint, head, (Span){learned, fresh.length}, error);
    free(learned);
    return ok;
}

static bool restore(const Checkpoint *checkpoint, FrameReader *reader, const CheckpointHead *head,
                    Error *error)
{
    CheckpointHead ours = describe(checkpoint, (Span){0});
    const char *path = checkpoint->path;
    if (!column_same(&head->key, &ours.key))
        return FAIL(error, "%s: was saved with %s%s; do the same, or " START_COLD, path,
                    head->key.name ? "--key " : "no --key",
                    head->key.name ? QUOTED(head->key.name) : "");

    bool same_purpose =
        head->receiver_bytes == ours.receiver_bytes && digest_equal(&head->purpose, &ours.purpose);
    if (!same_purpose && head->receiver_bytes > 0)
        report_warning(checkpoint->reporter,
                       "%s: was saved with other targets or options; the reservoirs go on, but "
                       "intervals, alarms and verdicts start again",
                       path);
    for (uint64_t i = 0; i < head->key_count; i++)
        if (!restore_key_state(checkpoint, reader, head, same_purpose, error))
            return false;
    return restore_learned(checkpoint, reader, head, error);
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
    Span learned = forecaster_learned(checkpoint->extras->forecaster);
    CheckpointHead head = describe(checkpoint, learned);
    output_close(&checkpoint->pending);
    FrameWriter writer = {.output = &checkpoint->pending};
    bool ok = output_open_locked(&checkpoint->pending, checkpoint->path, error) &&
              checkpoint_write_head(&writer, checkpoint->spec, &head, error);
    for (KeyEntry *entry = keys_oldest(checkpoint->key_table); ok && entry;
         entry = key_newer(entry)) {
        CheckpointKeyState parts = parts_of(checkpoint, key_state_of(entry));
        ok = checkpoint_write_key_state(&writer, &head, key_text(entry), &parts, error);
    }
    ok = ok && checkpoint_write_end(&writer, learned, error) &&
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

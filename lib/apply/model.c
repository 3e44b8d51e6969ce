#include "apply/model.h"

#include "base/memory.h"
#include "flow/replay.h"
#include "resume/takeover.h"

#define RELOADED "reloaded the readout"

static void model_close(Model *model)
{
    if (!model)
        return;
    future_feed_close(&model->future);
    applier_close(&model->applier);
    free(model);
}

/* But for its future. */
static Model *model_load_readout(const LiveModel *live, Error *error)
{
    Model *model = allocate(1, sizeof *model, error);
    if (!model)
        return NULL;
    model->future = (FutureFeed){&model->applier, live->future_path, .text = live->text};
    if (applier_open(&model->applier, live->options, live->output, error))
        return model;
    model_close(model);
    return NULL;
}

static void put_in_use(LiveModel *live, Model *model)
{
    live->model = model;
    live->frames = (FrameSource){&model->applier.spec, "the readout", &model->applier.sink,
                                 live->text, .key = &live->options->keys->column};
}

bool live_model_open(LiveModel *live, Error *error)
{
    Model *model = model_load_readout(live, error);
    if (model)
        put_in_use(live, model);
    return model && future_feed_open(&model->future, error);
}

void live_model_close(LiveModel *live)
{
    frame_source_close(&live->frames);
    model_close(live->model);
}

static bool swap_readout(LiveModel *live, Stepper *stepper, Model *fresh, Error *error)
{
    Applier *applier = &live->model->applier;
    Digest before = applier->kept.readout;
    if (!applier_take_readout(applier, &fresh->applier, error))
        return false;
    if (!digest_equal(&before, &applier->kept.readout)) {
        takeover_forget_errors(&applier->kept, live->frames.key_table, 0);
        if (stepper)
            takeover_forget_errors(&applier->kept, stepper->key_table, stepper->layout.sink_at);
    }
    return true;
}

static bool keep_times(Stepper *next, const Stepper *old, Error *error)
{
    bool kept = takeover_keeps_times(next, old->spec, old->options.key), ok = true;
    for (KeyEntry *at = kept ? keys_oldest(old->key_table) : NULL; ok && at; at = at->newer) {
        KeyState state = key_state_in(&old->layout, at->key_state);
        ok = takeover_keep_time(next, at->key, state.inputs->time,
                                old->spec->every > 0 ? state.clock : NULL, error);
    }
    return ok;
}

/* Leaves the old one as it is, so that it can go on if this fails. */
static Stepper *warm_successor(const LiveModel *live, Stepper *stepper, Applier *applier,
                               Error *outcome, Error *error)
{
    StepperOptions stepping = applier_stepping(applier, live->text);
    Stepper *next = stepper_could_read(stepper, &applier->spec, error) &&
                            stepper_note_reading(stepper, error) &&
                            applier_prepare(applier, stepping.key->name, error)
                        ? stepper_open(&stepping, &applier->sink, error)
                        : NULL;
    if (!next)
        return NULL;
    next->memory = stepper->memory; /* both are only lent */
    next->recent = stepper->recent;
    bool ok =
        keep_times(next, stepper, error) && takeover_warm_up(next, &applier->kept, outcome, error);
    next->memory = (ReaderMemory){0};
    next->recent = (RecentRows){0};
    if (!ok)
        stepper_close(next);
    return ok ? next : NULL;
}

static bool open_future(const LiveModel *live, Model *fresh, Error *error)
{
    if (live->reads_frames)
        return FAIL(error, "has another spec or kind than the states serve; restart the pipeline "
                           "with its spec, or give the rows straight to esn-apply");
    if (live->future_path && !can_be_read_again(live->future_path))
        return FAIL(error, "%s: only a regular file can be read again; restart instead",
                    live->future_path);
    return future_feed_open(&fresh->future, error);
}

/* `next` is NULL if no text has been met. */
static bool change_model(LiveModel *live, Model *fresh, Stepper *stepper, Stepper *next,
                         Error *error)
{
    Model *old = live->model;
    fresh->applier.writer = old->applier.writer;
    old->applier.writer = (AnswerWriter){0};
    put_in_use(live, fresh);
    bool ok = !next || stepper_succeed(stepper, next, error);
    model_close(old);
    return ok;
}

static Model *load_again(const LiveModel *live, Error *error)
{
    const char *path = live->options->readout_path;
    if (can_be_read_again(path))
        return model_load_readout(live, error);
    error_set(error, ERROR_DATA, "%s: only a regular file can be read again; restart instead",
              path);
    return NULL;
}

static bool accept(const LiveModel *live, Model *fresh, Error *error)
{
    const Applier *old = &live->model->applier;
    if (!goal_same_columns(&old->predictor->readout.goal, &fresh->applier.predictor->readout.goal))
        return FAIL(error, "has other targets or horizons, which would change the output; "
                           "restart instead");
    /* Rows that were kept apart must not run together because a fit was made without --key. */
    Column *key = &fresh->applier.remembered_key;
    if (key->name && !live->reads_frames)
        return true;
    column_free(key);
    return column_copy(key, &old->remembered_key, error);
}

bool live_model_reload(LiveModel *live, Stepper *stepper, bool *taken, Error *error)
{
    const Reporter *reporter = live->options->reporter;
    Model *fresh = load_again(live, error);
    bool ok = fresh && accept(live, fresh, error);
    *taken = false;
    if (ok && applier_states_serve(&live->model->applier, &fresh->applier)) {
        *taken = swap_readout(live, stepper, fresh, error);
    } else if (ok && open_future(live, fresh, error)) {
        Error outcome = {.text = "nothing is left of the old one"};
        Stepper *next =
            stepper ? warm_successor(live, stepper, &fresh->applier, &outcome, error) : NULL;
        *taken = next || !stepper;
        if (*taken) {
            report_warning(reporter, RELOADED "; it has another spec, kind or key, so %s",
                           outcome.text);
            return change_model(live, fresh, stepper, next, error);
        }
    }
    if (fresh && !*taken)
        error_prefix(error, "%s: ", live->options->readout_path);
    model_close(fresh);
    Error reason = *error;
    if (!future_feed_reload(&live->model->future, error))
        report_failure(reporter, "%s (keeping the old future values)", error->text);
    if (*taken)
        report_note(reporter, RELOADED);
    else
        report_failure(reporter, "%s (keeping the old readout)", reason.text);
    return true;
}

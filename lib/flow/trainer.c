#include "flow/trainer.h"

#include <inttypes.h>
#include <math.h>

#include "base/arena.h"
#include "base/memory.h"
#include "fit/solve_by_band.h"
#include "reservoir/generate.h"

enum { ROWS_PER_PROGRESS = 1024 };

static const Reporter *reporter_of(const Trainer *trainer)
{
    return trainer->options.text->reporter;
}

static double job_bytes(const Trainer *trainer)
{
    const TrainerOptions *options = &trainer->options;
    return spec_memory_bytes(options->spec) +
           (trainer->goal.banded ? band_sums_bytes : sums_memory_bytes)(
               options->spec, &trainer->goal, options->folding, options->threads);
}

/* Once the spec is known. */
static bool prepare(Trainer *trainer, bool keyed, Error *error)
{
    const TrainerOptions *options = &trainer->options;
    const Spec *spec = options->spec;
    Goal *goal = &trainer->goal;
    if (goal->target_count == 0 && !goal_from_request(goal, options->goal, spec, error))
        return false;
    RowSink *sink = &trainer->sink;
    sink->wants_values = true;
    sink->key_state_bytes = example_key_state_bytes(spec, goal);
    double key_bytes = (double)(key_layout(spec).sink_at + sink->key_state_bytes);
    double fixed = job_bytes(trainer), held = 0;
    if (!keys_plan(options->keys, keyed, key_bytes, fixed, options->max_memory, &sink->key_cap,
                   error))
        return false;
    if (recipe_pools(&spec->recipe)) { /* the sequences' last features have a table of their own */
        held = fmin((double)sink->key_cap, memory_left(options->max_memory, fixed) / 3);
        if (!keys_plan(options->keys, keyed, key_bytes, fixed + SLOT_ROUNDING * held,
                       options->max_memory, &sink->key_cap, error))
            return false;
    }
    bool ok = trainer->examples.goal ||
              ((goal->banded || (trainer->sums = sums_open(spec, goal, options->folding,
                                                           options->threads, error))) &&
               example_maker_open(&trainer->examples, spec, goal, trainer->sums,
                                  options->goal->keeps_glitches, error));
    trainer->examples.sequences.cap = (uint64_t)held;
    return ok;
}

/* A band's features depend on which inputs are targets, so this waits until that is settled. */
static bool open_bands(Trainer *trainer, Error *error)
{
    const TrainerOptions *options = &trainer->options;
    const Goal *goal = &trainer->goal;
    if (!goal->banded || trainer->examples.band_sums)
        return true;
    arena_open(options->max_memory); /* each band is refitted many times */
    if (!outlook_open(&trainer->outlook, options->spec, goal, error) ||
        !band_sums_open(&trainer->band_sums, options->spec, goal, options->folding,
                        options->threads, error))
        return false;
    trainer->examples.band_sums = &trainer->band_sums;
    trainer->examples.bands = band_examples_on(&trainer->outlook);
    return true;
}

static bool end_text(Trainer *trainer, Error *error)
{
    whole_sequences_end(&trainer->examples.sequences);
    return shards_end_text(&trainer->shards, trainer->text_name, reporter_of(trainer), error);
}

static bool begin(void *context, const Segment *segment, Error *error)
{
    Trainer *trainer = context;
    if (!end_text(trainer, error) || !prepare(trainer, segment->keyed, error))
        return false;
    trainer->segment = segment;
    trainer->text_name = segment->name;
    const char *key = segment->key_name ? segment->key_name : trainer->options.keys->column.name;
    if (segment->keyed && key && !trainer->goal.key.name &&
        !(trainer->goal.key.name = copy_text(span_of(key), error)))
        return false;
    if (!goal_bind(&trainer->goal, trainer->options.spec, segment->fields, trainer->examples.slots,
                   error))
        return FAIL_AT(error, "%s: ", segment->name);
    return open_bands(trainer, error);
}

static bool take_row(void *context, const Row *row, Error *error)
{
    Trainer *trainer = context;
    if (!row_is_in_sequence(row))
        return true;
    cadence_add(&trainer->cadence, row->step);
    uint64_t rows = trainer->examples.counts.rows;
    if (rows % ROWS_PER_PROGRESS == 0)
        report_progress(reporter_of(trainer), "rows read", (double)rows, 0);
    if (row->age >= trainer->goal.washout)
        shards_add_row(&trainer->shards, row, trainer->examples.feature_bytes);
    return example_maker_add(&trainer->examples, trainer->segment, row, error);
}

void trainer_init(Trainer *trainer, const TrainerOptions *options)
{
    *trainer = (Trainer){.options = *options, .sink = {begin, take_row, .context = trainer}};
    trainer->frames = (FrameSource){
        options->spec,          options->spec->input_count ? "--spec" : "the input before it",
        &trainer->sink,         options->text,
        &options->keys->column, .max_memory = options->max_memory};
}

void trainer_close(Trainer *trainer)
{
    stepper_close(trainer->stepper);
    frame_source_close(&trainer->frames);
    shards_free(&trainer->shards);
    example_maker_close(&trainer->examples);
    sums_close(trainer->sums);
    band_sums_close(&trainer->band_sums);
    outlook_close(&trainer->outlook);

    goal_free(&trainer->goal);
}

static bool refuse_goal(const Goal *goal, const char *name, Error *error)
{
    return FAIL(error,
                "%s: holds sums for another goal (%s%s%s at horizon %u%s); use the same --target, "
                "--horizon, --loss and --classify for every shard",
                name, goal->classify ? "classes of " : "", QUOTED(goal->targets[0].column.name),
                goal->target_count > 1 ? " and more" : "", goal->horizons[0],
                goal->horizon_count > 1 ? " and more" : "");
}

/* Sums that come first set the goal. What the user said about it must still agree. */
static bool adopt_goal(Trainer *trainer, const Goal *theirs, const char *name, Error *error)
{
    const GoalRequest *request = trainer->options.goal;
    bool agrees =
        (request->targets.count == 0 || request->targets.count == theirs->target_count) &&
        (!request->classify || theirs->classify) &&
        (!request->loss_said || request->loss == theirs->loss) &&
        (request->horizon_count == 0 || (request->horizon_count == theirs->horizon_count &&
                                         memcmp(request->horizons, theirs->horizons,
                                                theirs->horizon_count * sizeof(uint32_t)) == 0));
    for (size_t i = 0; agrees && i < request->targets.count; i++)
        agrees =
            column_same(&(Column){.name = request->targets.items[i]}, &theirs->targets[i].column);
    if (!agrees)
        return refuse_goal(theirs, name, error);
    goal_free(&trainer->goal);
    if (!goal_copy(&trainer->goal, theirs, error))
        return false;
    trainer->goal.per_row |= request->per_row && !recipe_pools(&trainer->options.spec->recipe);
    if (request->washout != UNSET)
        trainer->goal.washout = request->washout;
    return true;
}

static void take_step(Trainer *trainer, double seconds)
{
    double *step = &trainer->goal.step;
    if (*step == 0)
        *step = seconds;
    if (seconds > 0 && !steps_alike(seconds, *step))
        report_warning(reporter_of(trainer),
                       "some inputs have a row every %.6g s, and others every %.6g s; give them "
                       "one step with esn-resample",
                       *step, seconds);
}

static bool accept_goal(Trainer *trainer, const Goal *theirs, const char *name, Error *error)
{
    if (!goal_request_in_rows(trainer->options.goal, trainer->options.spec, error))
        return false;
    if (trainer->goal.target_count > 0 &&
        (!goal_same_outputs(&trainer->goal, theirs) || trainer->goal.loss != theirs->loss))
        return refuse_goal(theirs, name, error);
    bool unsettled = trainer->goal.target_count == 0 ||
                     trainer->goal.targets[0].column.lookup == COLUMN_AS_TYPED;
    if (unsettled && !adopt_goal(trainer, theirs, name, error))
        return false;
    if (!goal_take_limits(&trainer->goal, trainer->options.goal, theirs->limits, error))
        return FAIL_AT(error, "%s: ", name);
    trainer->goal.per_row |= theirs->per_row;
    take_step(trainer, theirs->step);
    if (theirs->washout != trainer->goal.washout)
        report_warning(reporter_of(trainer),
                       "%s: was summed with a washout of %u, not %u, and its rows stay as they "
                       "are; give every shard the same --washout",
                       name, theirs->washout, trainer->goal.washout);
    const TrainerOptions *options = &trainer->options;
    double bytes =
        job_bytes(trainer) + (theirs->banded ? 0 : sums_rest_bytes(options->spec, theirs));
    return memory_allows(options->max_memory, bytes, "use fewer units", error) &&
           prepare(trainer, false, error) && open_bands(trainer, error);
}

static bool merge_sums(Trainer *trainer, FrameReader *reader, Error *error)
{
    const TrainerOptions *options = &trainer->options;
    if (trainer->goal.banded)
        return band_sums_read_rest(reader, &trainer->band_sums, &trainer->merged_rows, error);
    Sums *sums = sums_read_rest(reader, options->spec, &trainer->goal, error);
    if (!sums)
        return false;
    trainer->merged_rows += sums->rows;
    bool ok = sums_merge(trainer->sums, sums, error);
    sums_close(sums);
    return ok || FAIL_AT(error, "%s: ", reader->input->name);
}

static bool read_sums(Trainer *trainer, Input *input, Error *error)
{
    FrameReader reader = {.input = input};
    Goal theirs = {0};
    ShardList list = {0};
    bool ok = sums_read_start(&reader, trainer->options.max_memory, trainer->options.spec,
                              trainer->frames.owner, &theirs, &list, error) &&
              accept_goal(trainer, &theirs, input->name, error) &&
              shards_add_list(&trainer->shards, &list, input->name, error) &&
              merge_sums(trainer, &reader, error);
    goal_free(&theirs);
    free(list.ids);
    return ok;
}

static bool read_text(Trainer *trainer, Input *input, Error *error)
{
    const TrainerOptions *options = &trainer->options;
    if (!trainer->stepper) {
        StepperOptions stepping = {options->spec,           options->text,
                                   &options->keys->column,  &options->goal->targets,
                                   .noise = options->noise, .noise_seed = options->noise_seed};
        if (!prepare(trainer, options->keys->column.name != NULL, error) ||
            !(trainer->stepper = stepper_open(&stepping, &trainer->sink, error)))
            return false;
    }
    return stepper_run(trainer->stepper, input, error);
}

static bool read_frames(Trainer *trainer, Input *input, Ahead ahead, Error *error)
{
    FrameSource *frames = &trainer->frames;
    if (!frame_source_run(frames, input, ahead, error))
        return false;
    return !frames->interrupted ||
           FAIL(error,
                "%s: esn-run was interrupted, so the stream lacks rows; run it again to the end",
                input->name);
}

static bool read_part(Trainer *trainer, Input *input, Ahead ahead, Error *error)
{
    if (ahead == AHEAD_BINARY) {
        FileKind kind = FILE_STREAM;
        return container_peek_kind(input, "states from esn-run, or sums", &kind, error) &&
               (kind == FILE_SUMS ? read_sums(trainer, input, error)
                                  : read_frames(trainer, input, ahead, error));
    }

    if (trainer->options.spec->input_count == 0)
        return FAIL(error, "%s: %s give --spec SPEC", input->name,
                    ahead == AHEAD_TEXT
                        ? "is not a state stream; pipe text through esn-run first, or"
                        : "text frames do not hold their spec;");
    return ahead == AHEAD_TEXT ? read_text(trainer, input, error)
                               : read_frames(trainer, input, ahead, error);
}

bool trainer_read(Trainer *trainer, Input *input, Error *error)
{
    Ahead ahead = AHEAD_NOTHING;
    if (!look_ahead(input, &ahead, error))
        return false;
    if (ahead == AHEAD_NOTHING)
        return FAIL(error, "%s: is empty; see why the tool that should have written it failed",
                    input->name);
    while (read_part(trainer, input, ahead, error) && end_text(trainer, error) &&
           (ahead == AHEAD_TEXT || look_further_ahead(input, &ahead, error)))
        if (ahead == AHEAD_TEXT || ahead == AHEAD_NOTHING)
            return true;
    return false;
}

bool trainer_read_text(Trainer *trainer, Input *input, Error *error)
{
    return read_text(trainer, input, error) && end_text(trainer, error);
}

static bool finish_reading(Trainer *trainer, Error *error)
{
    if (trainer->stepper)
        stepper_report(trainer->stepper);
    if (trainer->examples.sequences.cut > 0)
        report_warning(reporter_of(trainer),
                       "%" PRIu64 " times a sequence went on after its key was evicted, so its "
                       "first part is fitted too; raise --key-memory",
                       trainer->examples.sequences.cut);
    screen_report(&trainer->examples.screen, reporter_of(trainer));
    if ((!trainer->examples.goal && !prepare(trainer, false, error)) || !open_bands(trainer, error))
        return false;
    double every = trainer->options.spec->every;
    take_step(trainer, every > 0 ? every : cadence_usual(&trainer->cadence).seconds);
    return true;
}

bool trainer_solve(Trainer *trainer, const BandPenalties *penalties, Readout *readout, Error *error)
{
    if (!finish_reading(trainer, error))
        return false;
    const Reporter *reporter = reporter_of(trainer);
    if (trainer->goal.banded
            ? band_sums_solve(&trainer->band_sums, penalties, readout, reporter, error)
            : solve_by_band(trainer->sums, penalties, readout, reporter, error))
        return true;
    Buffer counts = {0};
    trainer_add_counts(trainer, &counts);
    if (!counts.failed)
        error_prefix(error, "%s: ", counts.data);
    buffer_free(&counts);
    return false;
}

bool trainer_write_sums(Trainer *trainer, Output *output, Error *error)
{
    ShardList list = {0};
    bool ok = finish_reading(trainer, error) && shards_list(&trainer->shards, &list, error) &&
              (trainer->goal.banded ? band_sums_write(output, &list, &trainer->band_sums, error)
                                    : sums_write(output, trainer->options.spec, &trainer->goal,
                                                 &list, trainer->sums, error));
    free(list.ids);
    return ok;
}

static void add_reason(Buffer *out, uint64_t count, const char *reason)
{
    if (count > 0)
        buffer_printf(out, ", %" PRIu64 " %s", count, reason);
}

void trainer_add_counts(const Trainer *trainer, Buffer *out)
{
    const RowCounts *counts = &trainer->examples.counts;
    const WholeSequences *sequences = &trainer->examples.sequences;
    if (recipe_pools(&trainer->options.spec->recipe)) {
        buffer_printf(out, "%" PRIu64 " sequences used", sequences->fitted + trainer->merged_rows);
        add_reason(out, trainer->merged_rows, "of them from sums");
        add_reason(out, sequences->unlabelled, "skipped for want of a label after the washout");
        return;
    }
    uint64_t explained = counts->fitted + counts->in_washout + counts->skipped + counts->spoiled +
                         counts->without_target;
    buffer_printf(out, "%" PRIu64 " rows used, %" PRIu64 " skipped (washout %u",
                  counts->fitted + trainer->merged_rows, counts->rows - counts->fitted,
                  trainer->goal.washout);
    add_reason(out, counts->in_washout, "in washouts");
    add_reason(out, counts->skipped, "without an input");
    add_reason(out, counts->spoiled, "spoiled by a wild input");
    add_reason(out, counts->without_target, "without a target");
    add_reason(out, counts->rows - explained, "too near an end for the horizon");
    add_reason(out, counts->filled, "used with a blank target ahead filled in");
    add_reason(out, trainer->merged_rows, "used from sums");
    buffer_printf(out, ")");
}

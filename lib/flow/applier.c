#include "flow/applier.h"

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "flow/input_reader.h"
#include "flow/replay.h"
#include "format/readout_file.h"
#include "reservoir/generate.h"

/* In expected errors. */
#define GROSS_MISS 25

/* With more outputs than this, a row's own work outweighs what a run would save. */
enum { MOST_RUN_OUTPUTS = 32 };

static void predictor_close(Predictor *predictor)
{
    if (!predictor)
        return;
    forecaster_close(predictor->forecaster);
    closed_loop_close(&predictor->loop);
    loop_drift_free(&predictor->drift);
    readout_free(&predictor->readout);
    free(predictor);
}

static Predictor *predictor_load(Applier *applier, Error *error)
{
    const ApplierOptions *options = &applier->options;
    Predictor *predictor = allocate(1, sizeof *predictor, error);
    if (predictor &&
        model_load(&applier->spec, &predictor->readout, options->readout_path, options->max_memory,
                   error) &&
        closed_loop_open(&predictor->loop, &applier->spec, &predictor->readout, options->loop,
                         options->generating, error) &&
        (options->forecast.coverage == 0 || (options->loop == LOOP_OPEN && !options->generating) ||
         loop_drift_measure(&predictor->drift, &applier->spec, &predictor->readout,
                            &predictor->loop, error)))
        return predictor;
    predictor_close(predictor);
    return NULL;
}

static void hash_text(Hasher *hasher, const char *text)
{
    hasher_add(hasher, text, strlen(text) + 1);
}

/* What gives a key state's bytes their meaning. A checkpoint's key states are reused only if it is
 * unchanged.
 */
static Digest purpose_of(const Readout *readout, ForecastOptions forecast)
{
    const Goal *goal = &readout->goal;
    const double options[] = {forecast.coverage, forecast.alarm_rate, forecast.forget > 0};
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, options, sizeof options);
    if (forecaster_shares_checks(readout, forecast))
        hash_text(&hasher, goal->banded ? "banded" : "shared checks");
    hasher_add(&hasher, goal->horizons, goal->horizon_count * sizeof *goal->horizons);
    for (size_t i = 0; i < goal->target_count; i++)
        hash_text(&hasher, goal->targets[i].column.name);
    for (size_t i = 0; i < readout->labels.count; i++)
        hash_text(&hasher, readout->labels.items[i]);
    return hasher_finish(&hasher);
}

static bool take_row(void *context, const Row *row, Error *error);

static bool take_row_unseen(void *context, const Row *row, Error *error)
{
    Applier *twin = context;
    twin->writer.output->buffer.length = 0;
    return take_row(twin, row, error);
}

static bool warm_up(void *context, Stepper *stepper, Error *error)
{
    Applier twin = *(Applier *)context;
    Output unseen = {0};
    twin.writer = (AnswerWriter){.output = &unseen};
    twin.options.reporter = NULL;
    twin.sink.context = &twin;
    twin.sink.row = take_row_unseen;
    twin.sink.run = NULL;
    /* The known inputs after those rows are gone, and misses without them would mislead. */
    if (twin.known_ahead) {
        twin.known_ahead = NULL;
        twin.options.forecast.coverage = twin.options.forecast.alarm_rate =
            twin.options.forecast.forget = 0;
        for (size_t i = 0; i < twin.predictor->readout.goal.target_count; i++)
            twin.actual[i] = NAN;
    }
    bool ok = stepper_replay(stepper, &twin.sink, &(Stepper *){0}, error);
    answer_writer_close(&twin.writer);
    output_close(&unseen);
    return ok;
}

static bool take_run(void *context, RowRun *run, Error *error)
{
    Applier *applier = context;
    const Predictor *predictor = applier->predictor;
    double predictions[MOST_RUN_ROWS * MOST_RUN_OUTPUTS];
    run->count = run->age < predictor->readout.goal.washout
                     ? 0
                     : forecaster_rows(predictor->forecaster, run->features, run->stride,
                                       run->count, predictions);
    if (run->count == 0)
        return true;
    applier->rows += run->count;
    applier->rows_shown += run->count;
    closed_loop_store(&predictor->loop,
                      predictions + (run->count - 1) * predictor->readout.output_count,
                      run->next_inputs);
    return answer_writer_add_run(&applier->writer, run, predictions, error);
}

static bool can_take_runs(const Applier *applier, const Predictor *predictor)
{
    return !applier->known_ahead && predictor->forecaster &&
           forecaster_is_stateless(predictor->forecaster) &&
           predictor->readout.output_count <= MOST_RUN_OUTPUTS &&
           answer_writer_is_bare(&applier->writer);
}

static void put_in_use(Applier *applier, Predictor *predictor)
{
    const Readout *readout = &predictor->readout;
    applier->predictor = predictor;
    applier->loop = predictor->loop;
    applier->sink.run = can_take_runs(applier, predictor) ? take_run : NULL;
    applier->kept =
        (SinkState){forecaster_state_layout(&applier->spec, readout, applier->options.forecast),
                    forecaster_adapter(predictor->forecaster),
                    purpose_of(readout, applier->options.forecast),
                    readout_fingerprint(readout),
                    .warm_up = warm_up,
                    .context = applier};
}

const Column *applier_key(const Applier *applier)
{
    return applier->remembered_key.name ? &applier->remembered_key : &applier->options.keys->column;
}

StepperOptions applier_stepping(Applier *applier, const TextOptions *text)
{
    applier->key_remembered = applier->remembered_key.name != NULL;
    return (StepperOptions){&applier->spec, text, applier_key(applier), .loop = &applier->loop,
                            .key_optional = applier->key_remembered};
}

bool applier_prepare(Applier *applier, bool keyed, Error *error)
{
    Predictor *predictor = applier->predictor;
    ApplierOptions *options = &applier->options;
    const Readout *readout = &predictor->readout;
    if (!predictor->forecaster) {
        options->forecast.keyed = keyed;
        options->forecast.running = keyed && !applier->key_remembered;
    }
    RowSink *sink = &applier->sink;
    sink->wants_values = readout->goal.banded;
    sink->key_state_bytes = forecaster_state_layout(&applier->spec, readout, options->forecast).end;
    double fixed = options->further_bytes + spec_memory_bytes(&applier->spec) +
                   forecaster_memory_bytes(&applier->spec, readout, options->forecast) +
                   readout_weight_bytes(readout);
    if (!keys_plan(options->keys, keyed,
                   (double)(key_layout(&applier->spec).sink_at + sink->key_state_bytes +
                            options->further_key_bytes),
                   fixed, options->max_memory, &sink->key_cap, error))
        return false;
    if (predictor->forecaster)
        return true;
    predictor->forecaster = forecaster_open(&applier->spec, readout, options->forecast, error);
    put_in_use(applier, predictor);
    return predictor->forecaster != NULL;
}

static bool begin(void *context, const Segment *segment, Error *error)
{
    Applier *applier = context;
    if (!applier_prepare(applier, segment->keyed, error))
        return false;
    const Goal *goal = &applier->predictor->readout.goal;
    if (!segment->keyed && key_is_in(&goal->key, segment->layout))
        report_warning(applier->options.reporter,
                       "%s: the readout was trained with --key %s, but these states were made "
                       "without it; give that to esn-run too",
                       segment->name, key_name_quoted(goal->key.name).text);
    if (segment->keyed && applier->known_ahead && !applier_key(applier)->name)
        return FAIL_USAGE(error, "%s: the states have keys; give --key here too, for --future",
                          segment->name);
    const ForecastOptions *forecast = &applier->options.forecast;
    /* Intervals can keep their trained width, but alarms and adaptation would silently do nothing.
     */
    ColumnNeed need =
        forecast->alarm_rate > 0 || forecast->forget > 0 ? COLUMN_REQUIRED : COLUMN_OPTIONAL;
    bool ok = columns_keep_apart(&applier->spec, goal, segment->fields, error) &&
              (!applier->writer.columns.range ||
               inputs_bind(&applier->spec, segment->fields, applier->input_slots, error));
    for (size_t i = 0; ok && i < goal->target_count; i++)
        ok = fields_want(segment->fields, &goal->targets[i].column, need, &applier->target_slots[i],
                         error);
    return (ok &&
            answer_writer_begin(&applier->writer, segment, goal, applier->target_slots, error)) ||
           FAIL_AT(error, "%s: ", segment->name);
}

/* The cells of a skipped row, and those that --simulate overrides, may hold anything. */
SELDOM static bool read_actual(Applier *applier, const Row *row, Error *error)
{
    const Segment *segment = applier->writer.segment;
    bool strict = row->role == ROW_STEPPED && applier->options.loop != LOOP_SIMULATE;
    const Goal *goal = &applier->predictor->readout.goal;
    for (size_t i = 0; i < goal->target_count; i++) {
        double *value = &applier->actual[i];
        if (row->line > 0 && target_read(segment->spec, &goal->targets[i], segment->fields,
                                         applier->target_slots[i], value, error)) {
            applier->true_values += isnan(*value) ? 0 : 1;
            continue;
        }
        *value = NAN;
        if (row->line > 0 && strict && !segment_tolerate(segment, row, error))
            return false;
    }
    return true;
}

SELDOM static double out_of_range(const Applier *applier, const Row *row)
{
    const Spec *spec = &applier->spec;
    const Fields *fields = applier->writer.segment->fields;
    double flag = NAN;
    for (size_t i = 0; row->line > 0 && i < spec->input_count && flag != 1; i++) {
        Range far = input_far_range(spec, &spec->inputs[i]);
        size_t slot = applier->input_slots[i];
        double value;
        Error ignored;
        if (isfinite(far.low) &&
            (spec->inputs[i].form == INPUT_CATEGORICAL
                 ? input_read(&spec->inputs[i], fields, slot, &value, &ignored)
                 : fields_number(fields, slot, &value, &ignored)) &&
            !isnan(value))
            flag = range_excludes(far, value);
    }
    return flag;
}

SELDOM static void tell_of(Applier *applier, Episodes *episodes, const Row *row,
                           const char *trouble)
{
    const char *name = applier->writer.segment->name;
    if (!episodes_add(episodes, applier->rows, applier->spec.washout))
        return;
    if (row->line > 0)
        report_warning(applier->options.reporter, "%s:%" PRIu64 ": %s", name, row->line, trouble);
    else
        report_warning(applier->options.reporter, "%s: in a made-up row, %s", name, trouble);
}

SELDOM static void follow_misses(Applier *applier, const Row *row, const Forecast *forecast)
{
    applier->examples += forecast->uptake != UPTAKE_NONE;
    if (forecast->uptake == UPTAKE_REJECTED)
        tell_of(applier, &applier->rejected, row,
                "the error is far above the usual, so --adapt learns nothing from this sequence "
                "until that passes, or proves to last in most keys");
    else if (forecast->worst_miss > GROSS_MISS && !applier->kept.adapter)
        tell_of(
            applier, &applier->missed, row,
            "the error is far above that of training; check the sensor, and retrain if it lasts");
}

void applier_watch_rate(Applier *applier, const Row *row)
{
    if (row->step > 0 && applier->spec.every == 0)
        rate_watch_add(&applier->rate, row->step, applier->predictor->readout.goal.step,
                       applier->options.reporter);
}

static void tell_of_cold_start(Applier *applier)
{
    if (!applier->told_of_cold_start)
        report_warning(applier->options.reporter,
                       "the states go on from earlier rows, as after esn-run --state, but this "
                       "readout's seasons and level start cold; give the rows straight to "
                       "esn-apply --state");
    applier->told_of_cold_start = true;
}

static bool take_row(void *context, const Row *row, Error *error)
{
    Applier *applier = context;
    const Predictor *predictor = applier->predictor;
    const Readout *readout = &predictor->readout;
    Answer answer = {0};
    if (row_is_in_sequence(row)) {
        applier_watch_rate(applier, row);
        if (forecast_needs_targets(applier->options.forecast) && !read_actual(applier, row, error))
            return false;
        KnownAhead known = {NULL, UINT32_MAX};
        if (applier->known_ahead)
            known = applier->known_ahead(applier->known_context, applier->writer.segment, row);
        if (row->joined_late && readout->goal.banded)
            tell_of_cold_start(applier);
        answer.reach = known.reach;
        answer.forecast =
            forecaster_row(predictor->forecaster, row->key_state,
                           &(ForecasterRow){row->age, row->features, applier->actual, true,
                                            row->fed_back ? &predictor->drift : NULL, row->values,
                                            row->local_time, known.values});
        answer.shown = row->features && row->age >= readout->goal.washout;
        applier->bridged |= row->line == 0 && !row->generated;
        applier->rows++;
        applier->rows_shown += answer.shown;
        if (forecast_needs_targets(applier->options.forecast))
            follow_misses(applier, row, answer.forecast);
        answer.out_of_range = applier->writer.columns.range ? out_of_range(applier, row) : NAN;
    }
    if (answer.forecast && row->features) {
        Soundness soundness = forecaster_soundness(predictor->forecaster, error);
        if (soundness == PREDICTIONS_ABSURD && answer.shown)
            tell_of(applier, &applier->absurd, row, error->text);
        if (soundness == PREDICTIONS_OVERFLOWED) {
            error_set(
                error, ERROR_DATA,
                "the prediction overflowed; check the inputs, and try the spec with esn-check");
            return segment_tolerate(applier->writer.segment, row, error);
        }
        if (row->next_inputs)
            closed_loop_store(&predictor->loop, answer.forecast->predictions, row->next_inputs);
    }
    return answer_writer_add(&applier->writer, readout, row, &answer, error);
}

bool applier_open(Applier *applier, const ApplierOptions *options, Output *output, Error *error)
{
    bool alarms = options->forecast.alarm_rate > 0;
    *applier = (Applier){
        .options = *options,

        .sink = {begin, take_row, .context = applier},
        .writer = {output,
                   .columns = {options->forecast.coverage > 0, alarms,
                               alarms || options->flag_range, options->with_age},
                   .digits = options->digits},
    };
    applier->predictor = predictor_load(applier, error);
    if (!applier->predictor)
        return false;
    /* The first readout settles the key states' layout, which a reload must keep. */
    applier->options.forecast.unbanded = applier->predictor->readout.predates_bands;
    const Goal *goal = &applier->predictor->readout.goal;
    size_t targets = goal->target_count;
    return (options->keys->column.name ||
            column_copy(&applier->remembered_key, &goal->key, error)) &&
           (applier->target_slots = allocate(targets, sizeof(size_t), error)) &&
           (applier->actual = allocate(targets, sizeof(double), error)) &&
           (applier->input_slots = allocate(applier->spec.input_count, sizeof(size_t), error));
}

void applier_close(Applier *applier)
{
    answer_writer_close(&applier->writer);
    predictor_close(applier->predictor);
    spec_free(&applier->spec);
    column_free(&applier->remembered_key);
    free(applier->target_slots);
    free(applier->input_slots);
    free(applier->actual);
}

void applier_report(Applier *applier)
{
    const Goal *goal = &applier->predictor->readout.goal;
    const ForecastOptions *forecast = &applier->options.forecast;
    const Reporter *reporter = applier->options.reporter;
    rate_watch_finish(&applier->rate, goal->step, reporter);
    if (applier->rows > 0 && applier->rows_shown == 0 && goal->washout > 0)
        report_warning(reporter,
                       "no row got a prediction, since the first %u of a sequence are its washout; "
                       "give more rows, keep --state between runs, or fit with a shorter --washout",
                       goal->washout);
    if (applier->rows_shown > 0 && applier->true_values == 0 &&
        (forecast->alarm_rate > 0 || forecast->forget > 0))
        report_warning(reporter,
                       "no row had a value of %s, which --alarm and --adapt need; check the name",
                       QUOTED(goal->targets[0].column.name));
    else if (forecast->forget > 0 && applier->examples == 0 &&
             applier->rows_shown > goal_reach(goal) + UINT64_C(1))
        report_warning(reporter,
                       "--adapt learned nothing, since no row had every target at every horizon; "
                       "fit a readout for each, or a banded one with --loss absolute");
    report_count(reporter, "rows with a prediction far outside all that training saw",
                 applier->absurd.rows);
    report_count(reporter, "rows that --adapt would not learn from", applier->rejected.rows);
}

bool can_be_read_again(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

bool applier_states_serve(const Applier *applier, const Applier *fresh)
{
    const Readout *old = &applier->predictor->readout, *next = &fresh->predictor->readout;
    return digest_equal(&applier->spec.digest, &fresh->spec.digest) &&
           goal_same_outputs(&old->goal, &next->goal) &&
           column_same(applier_key(applier), applier_key(fresh)) &&
           (applier->kept.parts.count == 0 || text_list_equal(&old->labels, &next->labels));
}

bool applier_take_readout(Applier *applier, Applier *fresh, Error *error)
{
    Predictor *old = applier->predictor, *next = fresh->predictor;
    if (old->forecaster && !(next->forecaster = forecaster_open(&applier->spec, &next->readout,
                                                                applier->options.forecast, error)))
        return false;
    Digest weights = readout_fingerprint(&next->readout);
    if (applier->kept.adapter && digest_equal(&weights, &applier->kept.readout) &&
        !adapter_succeed(forecaster_adapter(next->forecaster), applier->kept.adapter, error))
        return false;
    put_in_use(applier, next);
    fresh->predictor = old;
    return true;
}

#include "compare/contestant.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"

/* What a prediction that is no number counts as. Sums of it stay finite. */
#define WORST_PREDICTION 1e100

static size_t horizon_index(const Contestant *contestant, size_t output)
{
    size_t all = contestant_readout(contestant)->goal.horizon_count;
    size_t taken = contestant->horizon_count;
    return taken > 1 ? output % taken * (all - 1) / (taken - 1) : 0;
}

static bool begin(void *context, const Segment *segment, Error *error)
{
    Contestant *contestant = context;
    const Goal *goal = &contestant_readout(contestant)->goal;
    contestant->segment = segment;
    bool ok = columns_keep_apart(segment->spec, goal, segment->fields, error);
    for (size_t i = 0; ok && i < goal->target_count; i++)
        ok = fields_want(segment->fields, &goal->targets[i].column, COLUMN_REQUIRED,
                         &contestant->applier.target_slots[i], error);
    return ok || FAIL_AT(error, "%s: ", segment->name);
}

/* A class is its place among the readout's labels, or past them. */
static bool read_truths(Contestant *contestant, const Row *row, Error *error)
{
    const Readout *readout = contestant_readout(contestant);
    const Segment *segment = contestant->segment;
    for (size_t i = 0; i < readout->goal.target_count; i++) {
        size_t slot = contestant->applier.target_slots[i];
        double *truth = &contestant->applier.actual[i];
        *truth = NAN;
        if (row->line == 0 || fields_missing(segment->fields, slot))
            continue;
        if (readout->goal.classify) {
            *truth = (double)text_list_find(&readout->labels, fields_text(segment->fields, slot));
        } else if (!target_read(segment->spec, &readout->goal.targets[i], segment->fields, slot,
                                truth, error)) {
            *truth = NAN;
            if (row->role == ROW_STEPPED && !segment_tolerate(segment, row, error))
                return false;
        }
    }
    return true;
}

static bool take_row(void *context, const Row *row, Error *error)
{
    Contestant *contestant = context;
    Applier *applier = &contestant->applier;
    const Goal *goal = &contestant_readout(contestant)->goal;
    if (!row_is_in_sequence(row))
        return true;
    if (!read_truths(contestant, row, error))
        return false;
    contestant->key = row->key;
    contestant->age = row->age;
    applier_watch_rate(applier, row);
    KnownAhead known = {NULL, UINT32_MAX};
    if (applier->known_ahead)
        known = applier->known_ahead(applier->known_context, contestant->segment, row);
    const Forecast *forecast =
        forecaster_row(applier->predictor->forecaster, row->key_state,
                       &(ForecasterRow){row->age, row->features, applier->actual, true, NULL,
                                        row->values, row->local_time, known.values});
    History *history = (History *)((char *)row->key_state + contestant->history_at);
    double *made = history_push(history, contestant->shape, row->age);
    for (size_t i = 0; i < contestant->output_count; i++) {
        size_t target = i / contestant->horizon_count, index = horizon_index(contestant, i);
        made[i] = NAN;
        if (row->features && row->age >= goal->washout && goal->horizons[index] <= known.reach)
            made[i] = goal->classify
                          ? (double)forecast->label
                          : fmin(forecast->predictions[target * goal->horizon_count + index],
                                 WORST_PREDICTION);
        const double *due = history_back(history, contestant->shape, goal->horizons[index]);
        double miss = fabs(target_miss(&goal->targets[target], applier->actual[target],
                                       due ? fmax(due[i], -WORST_PREDICTION) : NAN));
        contestant->misses[i] = !due || isnan(due[i]) ? NAN : goal->classify && miss > 0 ? 1 : miss;
    }
    return true;
}

bool contestant_open(Contestant *contestant, const ApplierOptions *options, const TextOptions *text,
                     const char *rows_path, Error *error)
{
    Applier *applier = &contestant->applier;
    contestant->text = *text;
    if (!applier_open(applier, options, NULL, error))
        return false;
    const Goal *goal = &contestant_readout(contestant)->goal;
    contestant->horizon_count = min_size(goal->horizon_count, MOST_COMPARED_HORIZONS);
    contestant->output_count = goal->target_count * contestant->horizon_count;
    contestant->shape =
        (HistoryShape){(size_t)goal_reach(goal) + 1, contestant->output_count * sizeof(double)};
    applier->options.further_key_bytes = history_bytes(contestant->shape);

    /* The known inputs run out at the end of any text, which is nothing to warn of. */
    contestant->silent = (TextOptions){text->reader, .keep_going = text->keep_going};
    contestant->future = (FutureFeed){applier, rows_path, .text = &contestant->silent};
    if (spec_has_known_inputs(&applier->spec) && !can_be_read_again(rows_path))
        return FAIL_USAGE(error, "%s: its known inputs are looked up ahead; name a file of rows",
                          options->readout_path);
    StepperOptions stepping = applier_stepping(applier, &contestant->text);
    if (!future_feed_open(&contestant->future, error) ||
        !applier_prepare(applier, stepping.key->name, error))
        return false;
    contestant->history_at = round_up(applier->sink.key_state_bytes, 8);
    contestant->sink = (RowSink){begin, take_row, contestant,
                                 contestant->history_at + history_bytes(contestant->shape),
                                 .key_cap = applier->sink.key_cap};
    return (contestant->misses = allocate(contestant->output_count, sizeof(double), error)) &&
           (contestant->stepper = stepper_open(&stepping, &contestant->sink, error));
}

void contestant_close(Contestant *contestant)
{
    stepper_close(contestant->stepper);
    future_feed_close(&contestant->future);
    applier_close(&contestant->applier);
    free(contestant->misses);
}

bool contestant_add_hints(const Contestant *contestant, TextList *wanted, Error *error)
{
    const Spec *spec = &contestant->applier.spec;
    bool ok = true;
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = column_add_hint(&spec->inputs[i].column, wanted, error);
    return ok && time_column_hints(&spec->time, wanted, error) &&
           text_list_add_all(wanted, &contestant->stepper->wanted, error);
}

bool contestant_take(Contestant *contestant, Record record, Error *error)
{
    contestant->age = UINT64_MAX;
    for (size_t i = 0; i < contestant->output_count; i++)
        contestant->misses[i] = NAN;
    return stepper_feed(contestant->stepper, record, error);
}

#include "online/forecaster.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "online/alarm.h"
#include "online/pending.h"

/* Of the logarithm of an interval's width. */
#define WIDTH_STEP 0.05

/* A pending row's notes are each output's prediction, then each one's half width. */
typedef struct {
    StateLayout parts;
    size_t alarms_at, history_at;
    Pending pending;
} ForecastLayout;

typedef struct {
    double expected_error, first_half_width;
    QuantileSteps steps;
} OutputRule;

struct Forecaster {
    const Readout *readout; /* the adapter's, if there is one */
    ForecastOptions options;
    ForecastLayout layout;
    Adapter *adapter;
    OutputRule *rules;
    AlarmRule alarm_rule;
    double *predictions, *low, *high, *wanted, *anomaly;
    bool *alarm;
    Forecast forecast;
};

bool forecast_needs_targets(ForecastOptions options)
{
    return options.coverage > 0 || options.alarm_rate > 0 || options.forget > 0;
}

_Static_assert(sizeof(AlarmState) == 3 * sizeof(double), "checkpoints store three numbers");

static ForecastLayout layout_of(const Readout *readout, ForecastOptions options)
{
    const Goal *goal = &readout->goal;
    size_t outputs = readout->output_count;
    ForecastLayout layout = {0};
    StateLayout *parts = &layout.parts;
    state_layout_add(parts, "VOTE", goal->classify && options.running ? outputs : 0,
                     sizeof(double));
    if (goal->classify || !forecast_needs_targets(options))
        return layout;

    size_t feature_bytes = readout->feature_count * precision_bytes(readout->precision);
    layout.pending = pending_plan(goal, 2 * outputs, options.forget > 0 ? feature_bytes : 0);
    HistoryShape shape = layout.pending.shape;
    state_layout_add(parts, "WIDE", options.coverage > 0 ? outputs : 0, sizeof(double));
    layout.alarms_at = state_layout_add(
        parts, "ALRM", options.alarm_rate > 0 ? 3 * goal->target_count : 0, sizeof(double));
    layout.history_at = state_layout_add(parts, "RING", 2, sizeof(uint64_t));
    state_layout_add(parts, "PAST", shape.slot_count * shape.slot_bytes / 8, 8);
    return layout;
}

StateLayout forecaster_state_layout(const Readout *readout, ForecastOptions options)
{
    return layout_of(readout, options).parts;
}

double forecaster_memory_bytes(const Readout *readout, ForecastOptions options)
{
    return (double)(readout->output_count * (sizeof(OutputRule) + 6 * sizeof(double))) +
           (options.forget > 0 ? adapter_memory_bytes(readout) : 0);
}

static void make_rules(Forecaster *forecaster)
{
    const Readout *readout = forecaster->readout;
    const Goal *goal = &readout->goal;
    ForecastOptions options = forecaster->options;
    if (options.alarm_rate > 0)
        forecaster->alarm_rule = alarm_rule(options.alarm_rate);
    for (size_t i = 0; i < readout->output_count; i++) {
        OutputRule *rule = &forecaster->rules[i];
        rule->expected_error = readout_expected_error(readout, i);
        if (options.coverage == 0)
            continue;
        /* At a long horizon, misses come in runs before any change of width can answer them. */
        double delay = fmax(1, sqrt(goal->horizons[i % goal->horizon_count] / 10.0));
        rule->first_half_width =
            rule->expected_error * normal_size_exceeded_by(1 - options.coverage);
        rule->steps = quantile_steps(1 - options.coverage, WIDTH_STEP / delay);
    }
}

Forecaster *forecaster_open(const Readout *readout, ForecastOptions options, Error *error)
{
    if (readout->goal.classify && forecast_needs_targets(options)) {
        error_set(error, ERROR_USAGE,
                  "--interval, --alarm and --adapt need a numeric target, and this readout is of "
                  "classes; use its confidence column");
        return NULL;
    }
    Forecaster *forecaster = allocate(1, sizeof *forecaster, error);
    if (!forecaster)
        return NULL;
    size_t outputs = readout->output_count;
    *forecaster = (Forecaster){readout, options, .layout = layout_of(readout, options)};
    if (!(forecaster->rules = allocate(outputs, sizeof(OutputRule), error)) ||
        !(forecaster->predictions = allocate(5 * outputs, sizeof(double), error)) ||
        !(forecaster->alarm = allocate(outputs, sizeof(bool), error)) ||
        (options.forget > 0 &&
         !(forecaster->adapter = adapter_open(readout, options.forget, error)))) {
        forecaster_close(forecaster);
        return NULL;
    }
    forecaster->low = forecaster->predictions + outputs;
    forecaster->high = forecaster->low + outputs;
    forecaster->wanted = forecaster->high + outputs;
    forecaster->anomaly = forecaster->wanted + outputs;
    forecaster->forecast = (Forecast){forecaster->predictions, forecaster->low, forecaster->high,
                                      forecaster->anomaly, .alarm = forecaster->alarm};
    make_rules(forecaster);
    if (forecaster->adapter)
        forecaster->readout = adapter_readout(forecaster->adapter);
    return forecaster;
}

void forecaster_close(Forecaster *forecaster)
{
    if (!forecaster)
        return;
    adapter_close(forecaster->adapter);
    free(forecaster->rules);
    free(forecaster->predictions);
    free(forecaster->alarm);
    free(forecaster);
}

/* Least-squares scores estimate the classes' probabilities, once those below zero are dropped. */
static void judge_class(Forecaster *forecaster, double *summed)
{
    size_t count = forecaster->readout->output_count;
    const double *scores = forecaster->predictions;
    if (summed) {
        for (size_t i = 0; i < count; i++)
            summed[i] += scores[i];
        scores = summed;
    }
    size_t best = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += fmax(scores[i], 0);
        best = scores[i] > scores[best] ? i : best;
    }
    forecaster->forecast.label = best;
    forecaster->forecast.confidence = total > 0 ? scores[best] / total : 0;
}

static void predict(Forecaster *forecaster, const double *multiples, PendingRow *row,
                    const void *features)
{
    readout_predict(forecaster->readout, features, forecaster->predictions);
    for (size_t i = 0; i < forecaster->readout->output_count; i++) {
        double prediction = row->notes[i] = forecaster->predictions[i];
        if (forecaster->options.coverage == 0)
            continue;
        double half = forecaster->rules[i].first_half_width * quantile_multiple(multiples[i]);
        row->notes[forecaster->readout->output_count + i] = half;
        const Goal *goal = &forecaster->readout->goal;
        forecaster->low[i] = goal_limit(goal, i / goal->horizon_count, prediction - half);
        forecaster->high[i] = goal_limit(goal, i / goal->horizon_count, prediction + half);
    }
}

/* Holds this row's true values against what was predicted for it. */
static void check_predictions(Forecaster *forecaster, char *key_state, History *history,
                              const double *actual)
{
    const Goal *goal = &forecaster->readout->goal;
    AlarmState *alarms = (AlarmState *)(key_state + forecaster->layout.alarms_at);
    for (size_t i = 0; i < forecaster->readout->output_count; i++) {
        size_t target = i / goal->horizon_count;
        size_t rank = i % goal->horizon_count;
        PendingRow *origin =
            pending_usable(&forecaster->layout.pending, history, goal->horizons[rank]);
        double size =
            origin ? fabs(target_miss(&goal->targets[target], actual[target], origin->notes[i]))
                   : NAN;
        const OutputRule *rule = &forecaster->rules[i];
        if (forecaster->options.coverage > 0 && !isnan(size))
            quantile_update((double *)key_state + i, rule->steps,
                            size > origin->notes[forecaster->readout->output_count + i]);
        if (forecaster->options.alarm_rate > 0 && rank == 0) {
            forecaster->anomaly[target] =
                isnan(size) ? NAN
                            : alarm_score(&forecaster->alarm_rule, &alarms[target],
                                          size / rule->expected_error);
            forecaster->alarm[target] = forecaster->anomaly[target] > 1;
        }
    }
}

static void follow_targets(Forecaster *forecaster, char *key_state, uint64_t age,
                           const void *features, const double *actual)
{
    const Pending *pending = &forecaster->layout.pending;
    History *history = (History *)(key_state + forecaster->layout.history_at);
    PendingRow *row = pending_push(pending, history, age, features, actual);
    if (features)
        predict(forecaster, (const double *)key_state, row, features);
    check_predictions(forecaster, key_state, history, actual);
    if (!forecaster->adapter)
        return;
    Example example = pending_example(pending, history, features, forecaster->wanted);
    if (!example.complete)
        return;
    angle_targets_to_turns(pending->goal, forecaster->readout->precision, example.features,
                           forecaster->wanted);
    adapter_learn(forecaster->adapter, example.features, forecaster->wanted);
}

const Forecast *forecaster_row(Forecaster *forecaster, void *key_state, const ForecasterRow *row)
{
    uint64_t age = row->age;
    const void *features = row->features;
    const double *actual = row->actual;
    const Readout *readout = forecaster->readout;
    if (forecast_needs_targets(forecaster->options)) {
        follow_targets(forecaster, key_state, age, features, actual);
    } else if (features) {
        readout_predict(readout, features, forecaster->predictions);
        if (readout->goal.classify)
            judge_class(forecaster, forecaster->options.running && age >= readout->goal.washout
                                        ? key_state
                                        : NULL);
    }
    return &forecaster->forecast;
}

Adapter *forecaster_adapter(const Forecaster *forecaster)
{
    return forecaster ? forecaster->adapter : NULL;
}

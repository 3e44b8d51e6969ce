#include "online/forecaster.h"

#include <math.h>

#include "base/memory.h"
#include "online/adapt.h"
#include "online/alarm.h"
#include "online/history.h"

/* Of the logarithm of an interval's width. */
#define WIDTH_STEP 0.05

/*
 * A key state of classes holds each class's summed score. Any other holds, in this order and as far
 * as the options need them: each output's multiple of its first width; each target's AlarmState;
 * and a History of Slots.
 */
typedef struct {
    uint64_t predicted; /* stepped, and past the washout */
    double values[];    /* predictions; half widths; targets; with --adapt, the features */
} Slot;

typedef struct {
    size_t alarms_at, history_at, bytes;
    HistoryShape history;
} KeyStateLayout;

typedef struct {
    double expected_error, first_half_width;
    QuantileSteps steps;
} OutputRule;

struct Forecaster {
    const Readout *readout; /* the adapter's, if there is one */
    ForecastOptions options;
    KeyStateLayout layout;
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

static size_t feature_bytes(const Readout *readout)
{
    return readout->feature_count * precision_bytes(readout->precision);
}

static KeyStateLayout key_state_layout(const Readout *readout, ForecastOptions options)
{
    const Goal *goal = &readout->goal;
    size_t outputs = readout->output_count;
    KeyStateLayout layout = {0};
    if (goal->classify && options.running)
        layout.bytes = outputs * sizeof(double);
    if (goal->classify || !forecast_needs_targets(options))
        return layout;
    bool keeps_features = options.forget > 0 && goal_reach(goal) > 0;
    layout.history = (HistoryShape){
        goal_reach(goal) + 1, sizeof(Slot) + (2 * outputs + goal->target_count) * sizeof(double) +
                                  (keeps_features ? round_up(feature_bytes(readout), 8) : 0)};
    layout.alarms_at = options.coverage > 0 ? outputs * sizeof(double) : 0;
    layout.history_at =
        layout.alarms_at + (options.alarm_rate > 0 ? goal->target_count * sizeof(AlarmState) : 0);
    layout.bytes = layout.history_at + history_bytes(layout.history);
    return layout;
}

size_t forecaster_key_state_bytes(const Readout *readout, ForecastOptions options)
{
    return key_state_layout(readout, options).bytes;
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
    *forecaster = (Forecaster){readout, options, .layout = key_state_layout(readout, options)};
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

static double *slot_half_widths(const Forecaster *forecaster, Slot *slot)
{
    return slot->values + forecaster->readout->output_count;
}

static double *slot_targets(const Forecaster *forecaster, Slot *slot)
{
    return slot->values + 2 * forecaster->readout->output_count;
}

static void *slot_features(const Forecaster *forecaster, Slot *slot)
{
    return slot_targets(forecaster, slot) + forecaster->readout->goal.target_count;
}

/* The row `back` rows ago, if it made predictions. */
static Slot *predicting_row(const Forecaster *forecaster, History *history, size_t back)
{
    Slot *slot = history_back(history, forecaster->layout.history, back);
    return slot && slot->predicted ? slot : NULL;
}

/* As in a fit, a row is learned once it has every target at every horizon. */
static void learn(Forecaster *forecaster, History *history, const void *features)
{
    const Goal *goal = &forecaster->readout->goal;
    uint32_t reach = goal_reach(goal);
    Slot *origin = predicting_row(forecaster, history, reach);
    for (size_t i = 0; origin && i < forecaster->readout->output_count; i++) {
        Slot *ahead = history_back(history, forecaster->layout.history,
                                   reach - goal->horizons[i % goal->horizon_count]);
        forecaster->wanted[i] = slot_targets(forecaster, ahead)[i / goal->horizon_count];
        if (!isfinite(forecaster->wanted[i]))
            return;
    }
    if (origin)
        adapter_learn(forecaster->adapter, reach > 0 ? slot_features(forecaster, origin) : features,
                      forecaster->wanted);
}

static void predict(Forecaster *forecaster, const double *multiples, Slot *slot,
                    const void *features)
{
    readout_predict(forecaster->readout, features, forecaster->predictions);
    for (size_t i = 0; i < forecaster->readout->output_count; i++) {
        double prediction = slot->values[i] = forecaster->predictions[i];
        if (forecaster->options.coverage == 0)
            continue;
        double half = forecaster->rules[i].first_half_width * quantile_multiple(multiples[i]);
        slot_half_widths(forecaster, slot)[i] = half;
        forecaster->low[i] = prediction - half;
        forecaster->high[i] = prediction + half;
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
        Slot *origin = predicting_row(forecaster, history, goal->horizons[rank]);
        double size = origin ? fabs(actual[target] - origin->values[i]) : NAN;
        const OutputRule *rule = &forecaster->rules[i];
        if (forecaster->options.coverage > 0 && !isnan(size))
            quantile_update((double *)key_state + i, rule->steps,
                            size > slot_half_widths(forecaster, origin)[i]);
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
    const Readout *readout = forecaster->readout;
    History *history = (History *)(key_state + forecaster->layout.history_at);
    Slot *slot = history_push(history, forecaster->layout.history, age);
    slot->predicted = features && age >= readout->goal.washout;
    for (size_t i = 0; i < readout->goal.target_count; i++)
        slot_targets(forecaster, slot)[i] = actual[i];
    if (features)
        predict(forecaster, (const double *)key_state, slot, features);
    check_predictions(forecaster, key_state, history, actual);
    if (!forecaster->adapter)
        return;
    if (features && goal_reach(&readout->goal) > 0)
        memcpy(slot_features(forecaster, slot), features, feature_bytes(readout));
    learn(forecaster, history, features);
}

const Forecast *forecaster_row(Forecaster *forecaster, void *key_state, uint64_t age,
                               const void *features, const double *actual)
{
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

Span forecaster_learned(const Forecaster *forecaster)
{
    return forecaster && forecaster->adapter ? adapter_learned(forecaster->adapter) : (Span){0};
}

bool forecaster_has_weights_of(const Forecaster *forecaster, Span learned)
{
    return adapter_has_weights_of(forecaster->adapter, learned);
}

bool forecaster_restore(Forecaster *forecaster, Span learned, Error *error)
{
    return adapter_restore(forecaster->adapter, learned, error);
}

const Readout *forecaster_readout(const Forecaster *forecaster)
{
    return forecaster->readout;
}

#include "online/forecaster.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "online/monitor.h"

typedef struct {
    StateLayout parts;
    MonitorLayout monitor;
    size_t history_at;
    Pending pending;
} ForecastLayout;

struct Forecaster {
    const Readout *readout; /* the adapter's, if there is one */
    ForecastOptions options;
    ForecastLayout layout;
    Adapter *adapter;
    Monitor *monitor;
    double *predictions, *low, *high, *wanted, *anomaly;
    double *units; /* [target] that this row's errors are multiples of; 1 for a plain readout */
    bool *alarm;
    Forecast forecast;
};

bool forecast_needs_targets(ForecastOptions options)
{
    return options.coverage > 0 || options.alarm_rate > 0 || options.forget > 0;
}

static MonitorOptions monitor_options(ForecastOptions options)
{
    return (MonitorOptions){options.coverage, options.alarm_rate, options.unbanded};
}

static ForecastLayout layout_of(const Readout *readout, ForecastOptions options)
{
    const Goal *goal = &readout->goal;
    ForecastLayout layout = {0};
    StateLayout *parts = &layout.parts;
    state_layout_add(parts, "VOTE", goal->classify && options.running ? readout->output_count : 0,
                     sizeof(double));
    if (goal->classify || !forecast_needs_targets(options))
        return layout;

    size_t feature_bytes = readout->feature_count * precision_bytes(readout->precision);
    layout.monitor = monitor_plan(goal, monitor_options(options), parts);
    layout.pending =
        pending_plan(goal, layout.monitor.note_count, options.forget > 0 ? feature_bytes : 0);
    HistoryShape shape = layout.pending.shape;
    layout.history_at = state_layout_add(parts, "RING", 2, sizeof(uint64_t));
    state_layout_add(parts, "PAST", shape.slot_count * shape.slot_bytes / 8, 8);
    return layout;
}

StateLayout forecaster_state_layout(const Readout *readout, ForecastOptions options)
{
    return layout_of(readout, options).parts;
}

bool forecaster_shares_checks(const Readout *readout, ForecastOptions options)
{
    return forecast_needs_targets(options) &&
           monitor_shares_checks(&readout->goal, monitor_options(options));
}

double forecaster_memory_bytes(const Readout *readout, ForecastOptions options)
{
    return (double)(readout->output_count * 7 * sizeof(double)) +
           monitor_memory_bytes(&readout->goal) +
           (options.forget > 0 ? adapter_memory_bytes(readout) : 0);
}

static bool open_monitor(Forecaster *forecaster, Error *error)
{
    double *expected_errors = forecaster->wanted;
    for (size_t i = 0; i < forecaster->readout->output_count; i++)
        expected_errors[i] = readout_expected_error(forecaster->readout, i);
    forecaster->monitor = monitor_open(&forecaster->layout.monitor, expected_errors, error);
    return forecaster->monitor != NULL;
}

static bool allocate_arrays(Forecaster *forecaster, Error *error)
{
    size_t outputs = forecaster->readout->output_count;
    if (!(forecaster->predictions = allocate(6 * outputs, sizeof(double), error)) ||
        !(forecaster->alarm = allocate(outputs, sizeof(bool), error)))
        return false;
    forecaster->low = forecaster->predictions + outputs;
    forecaster->high = forecaster->low + outputs;
    forecaster->wanted = forecaster->high + outputs;
    forecaster->anomaly = forecaster->wanted + outputs;
    forecaster->units = forecaster->anomaly + outputs;
    for (size_t i = 0; i < forecaster->readout->goal.target_count; i++)
        forecaster->units[i] = 1;
    forecaster->forecast = (Forecast){forecaster->predictions, forecaster->low, forecaster->high,
                                      forecaster->anomaly, .alarm = forecaster->alarm};
    return true;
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
    *forecaster = (Forecaster){readout, options, .layout = layout_of(readout, options)};
    if (!allocate_arrays(forecaster, error) ||
        (forecast_needs_targets(options) && !open_monitor(forecaster, error)) ||
        (options.forget > 0 &&
         !(forecaster->adapter = adapter_open(readout, options.forget, error)))) {
        forecaster_close(forecaster);
        return NULL;
    }
    if (forecaster->adapter)
        forecaster->readout = adapter_readout(forecaster->adapter);
    return forecaster;
}

void forecaster_close(Forecaster *forecaster)
{
    if (!forecaster)
        return;
    adapter_close(forecaster->adapter);
    monitor_close(forecaster->monitor);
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

static double predict_output(Forecaster *forecaster, const ForecasterRow *row, size_t output)
{
    return readout_predict_output(forecaster->readout, row->features, output);
}

/* The outputs that the caller or the monitor will read. */
static void predict(Forecaster *forecaster, const ForecasterRow *row)
{
    const Readout *readout = forecaster->readout;
    if (row->every_horizon || readout->goal.classify) {
        for (size_t i = 0; i < readout->output_count; i++)
            forecaster->predictions[i] = predict_output(forecaster, row, i);
        return;
    }
    const size_t *checked;
    size_t count = forecaster->monitor ? monitor_checked(forecaster->monitor, &checked) : 0;
    for (size_t i = 0; i < count; i++)
        for (size_t at = checked[i]; at < readout->output_count; at += readout->goal.horizon_count)
            forecaster->predictions[at] = predict_output(forecaster, row, at);
}

static void set_bounds(Forecaster *forecaster, const MonitoredKey *key)
{
    const Goal *goal = &forecaster->readout->goal;
    for (size_t i = 0; i < forecaster->readout->output_count; i++) {
        double half = monitor_half_width(forecaster->monitor, key, i);
        size_t target = i / goal->horizon_count;
        forecaster->low[i] = goal_limit(goal, target, forecaster->predictions[i] - half);
        forecaster->high[i] = goal_limit(goal, target, forecaster->predictions[i] + half);
    }
}

static void adapt(Forecaster *forecaster, History *history, const void *features)
{
    const Pending *pending = &forecaster->layout.pending;
    Example example = pending_example(pending, history, features, forecaster->wanted);
    if (!example.complete)
        return;
    angle_targets_to_turns(pending->goal, forecaster->readout->precision, example.features,
                           forecaster->wanted);
    adapter_learn(forecaster->adapter, example.features, forecaster->wanted);
}

static void follow_targets(Forecaster *forecaster, char *key_state, const ForecasterRow *row)
{
    MonitoredKey key = {key_state, &forecaster->layout.pending,
                        (History *)(key_state + forecaster->layout.history_at), forecaster->units};
    pending_push(key.pending, key.history, row->age, row->features, row->actual);
    monitor_note(forecaster->monitor, &key, forecaster->predictions);
    if (row->features && row->every_horizon && forecaster->options.coverage > 0)
        set_bounds(forecaster, &key);
    monitor_check(forecaster->monitor, &key, row->actual, forecaster->anomaly);
    for (size_t i = 0; i < forecaster->readout->goal.target_count; i++)
        forecaster->alarm[i] = forecaster->anomaly[i] > 1;
    if (forecaster->adapter)
        adapt(forecaster, key.history, row->features);
}

const Forecast *forecaster_row(Forecaster *forecaster, void *key_state, const ForecasterRow *row)
{
    const Goal *goal = &forecaster->readout->goal;
    if (row->features)
        predict(forecaster, row);
    if (forecaster->monitor)
        follow_targets(forecaster, key_state, row);
    if (row->features && goal->classify)
        judge_class(forecaster,
                    forecaster->options.running && row->age >= goal->washout ? key_state : NULL);
    return &forecaster->forecast;
}

Adapter *forecaster_adapter(const Forecaster *forecaster)
{
    return forecaster ? forecaster->adapter : NULL;
}

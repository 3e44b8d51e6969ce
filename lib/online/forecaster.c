#include "online/forecaster.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "online/band_examples.h"
#include "online/monitor.h"
#include "reservoir/input_stage.h"

#define ABSURD_DEVIATIONS 20

typedef struct {
    StateLayout parts;
    MonitorLayout monitor;
    bool sums_scores;
    size_t history_at, outlook_at, examples_at, misses_at, fed_rows_at;
    Pending pending;
} ForecastLayout;

struct Forecaster {
    const Readout *readout; /* the adapter's, if there is one */
    ForecastOptions options;
    ForecastLayout layout;
    Adapter *adapter;
    Monitor *monitor;
    Outlook outlook; /* with the next, for a banded readout */
    BandExamples examples;

    double *predictions, *low, *high, *wanted, *anomaly;
    double *units;    /* [target] that this row's errors are multiples of; 1 for a plain readout */
    double *drift;    /* [target] */
    double *misses;   /* [part], of the key at hand; NULL without keys */
    Range *plausible; /* [output] */
    bool *alarm;
    Forecast forecast;
};

static MonitorOptions monitor_options(ForecastOptions options)
{
    return (MonitorOptions){options.coverage, options.alarm_rate, options.unbanded};
}

static ForecastLayout layout_of(const Spec *spec, const Readout *readout, ForecastOptions options)
{
    const Goal *goal = &readout->goal;
    ForecastLayout layout = {0};
    StateLayout *parts = &layout.parts;
    layout.sums_scores = goal->classify && options.running && !options.per_row && !goal->per_row &&
                         !recipe_pools(&spec->recipe);
    state_layout_add(parts, "VOTE", layout.sums_scores ? readout->output_count : 0, sizeof(double));
    if (goal->banded)
        layout.outlook_at =
            state_layout_add(parts, TAG_OUTLOOK, outlook_state_size(spec, goal), sizeof(double));
    if (goal->classify || !forecast_needs_targets(options))
        return layout;

    if (goal->banded && options.forget > 0)
        layout.examples_at =
            state_layout_add(parts, "LATE", band_examples_bytes(spec, goal) / 8, 8);
    size_t feature_bytes = readout->feature_count * precision_bytes(readout->precision);
    layout.monitor = monitor_plan(goal, monitor_options(options), parts);
    layout.pending =
        pending_plan(goal, layout.monitor.note_count, options.forget > 0 ? feature_bytes : 0);
    HistoryShape shape = layout.pending.shape;
    layout.history_at = state_layout_add(parts, "RING", 2, sizeof(uint64_t));
    state_layout_add(parts, "PAST", shape.slot_count * shape.slot_bytes / 8, 8);
    layout.misses_at = state_layout_add(
        parts, "MISS", options.forget > 0 ? readout_part_count(readout) : 0, sizeof(double));
    layout.fed_rows_at = state_layout_add(parts, "FREE", options.coverage > 0, sizeof(double));
    return layout;
}

StateLayout forecaster_state_layout(const Spec *spec, const Readout *readout,
                                    ForecastOptions options)
{
    return layout_of(spec, readout, options).parts;
}

bool forecaster_shares_checks(const Readout *readout, ForecastOptions options)
{
    return forecast_needs_targets(options) &&
           monitor_shares_checks(&readout->goal, monitor_options(options));
}

double forecaster_memory_bytes(const Spec *spec, const Readout *readout, ForecastOptions options)
{
    return (double)(readout->output_count * 10 * sizeof(double)) +
           monitor_memory_bytes(&readout->goal) +
           (readout->bands ? outlook_memory_bytes(spec, &readout->goal) : 0) +
           (options.forget > 0 ? adapter_memory_bytes(readout, options.forget) : 0);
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
    if (!(forecaster->predictions = allocate(7 * outputs, sizeof(double), error)) ||
        !(forecaster->plausible = allocate(outputs, sizeof(Range), error)) ||
        !(forecaster->alarm = allocate(outputs, sizeof(bool), error)))
        return false;
    forecaster->low = forecaster->predictions + outputs;
    forecaster->high = forecaster->low + outputs;
    forecaster->wanted = forecaster->high + outputs;
    forecaster->anomaly = forecaster->wanted + outputs;
    forecaster->units = forecaster->anomaly + outputs;
    forecaster->drift = forecaster->units + outputs;
    for (size_t i = 0; i < forecaster->readout->goal.target_count; i++)
        forecaster->units[i] = 1;
    forecaster->forecast = (Forecast){forecaster->predictions, forecaster->low, forecaster->high,
                                      forecaster->anomaly, .alarm = forecaster->alarm};
    return true;
}

/* A running scale lets a key have any level, and bounds its predictions itself. */
static Range plausible_range(const Spec *spec, const Readout *readout, size_t output)
{
    const Goal *goal = &readout->goal;
    Range range = {-INFINITY, INFINITY};
    if (!goal->classify && spec->outlook.scale != SCALE_RUNNING) {
        range = readout_range(readout, output, ABSURD_DEVIATIONS);
        uint32_t input = goal->targets[output / goal->horizon_count].input;
        if (input != NOT_AN_INPUT && spec->inputs[input].seen.count > 0) {
            Range far = input_far_range(spec, &spec->inputs[input]);
            range = (Range){fmin(range.low, far.low), fmax(range.high, far.high)};
        }
    }
    return (Range){fmax(range.low, -DBL_MAX), fmin(range.high, DBL_MAX)};
}

Forecaster *forecaster_open(const Spec *spec, const Readout *readout, ForecastOptions options,
                            Error *error)
{
    if (readout->goal.classify && forecast_needs_targets(options)) {
        error_set(error, ERROR_USAGE,
                  "--interval, --alarm and --adapt need a numeric target, and this readout is of "
                  "classes; use its confidence column");
        return NULL;
    }
    if (forecast_needs_targets(options) &&
        !readout_check_measured(readout, "--interval, --alarm or --adapt", error))
        return NULL;
    if (options.per_row && (!readout->goal.classify || recipe_pools(&spec->recipe))) {
        error_set(error, ERROR_USAGE,
                  "--per-row needs a readout of classes that does not pool whole sequences; train "
                  "one with --classify --per-row");
        return NULL;
    }
    Forecaster *forecaster = allocate(1, sizeof *forecaster, error);
    if (!forecaster)
        return NULL;
    *forecaster = (Forecaster){readout, options, .layout = layout_of(spec, readout, options)};
    if (!allocate_arrays(forecaster, error) ||
        (readout->bands && !outlook_open(&forecaster->outlook, spec, &readout->goal, error)) ||
        (forecast_needs_targets(options) && !open_monitor(forecaster, error)) ||
        (options.forget > 0 &&
         !(forecaster->adapter = adapter_open(readout, options.forget, error)))) {
        forecaster_close(forecaster);
        return NULL;
    }
    for (size_t i = 0; i < readout->output_count; i++)
        forecaster->plausible[i] = plausible_range(spec, readout, i);
    if (readout->bands)
        forecaster->examples = band_examples_on(&forecaster->outlook);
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
    outlook_close(&forecaster->outlook);
    free(forecaster->predictions);
    free(forecaster->plausible);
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

/* The horizons that the caller or the monitor will read. */
typedef struct {
    size_t count;
    const size_t *indices; /* NULL for all */
} Wanted;

static void predict_bands(Forecaster *forecaster, const double *state, const ForecasterRow *row,
                          Wanted wanted)
{
    const Readout *readout = forecaster->readout;
    const Goal *goal = &readout->goal;
    Outlook *outlook = &forecaster->outlook;
    for (size_t i = 0; outlook->plan.known_count > 0 && i < goal_reach(goal); i++)
        outlook_set_ahead(outlook, state, i + 1,
                          row->ahead ? row->ahead + i * outlook->spec->input_count : NULL);
    for (size_t target = 0; target < goal->target_count; target++) {
        outlook_begin(outlook, state, target, row->features);
        forecaster->units[target] = outlook->origin.unit;
        for (size_t i = 0; i < wanted.count; i++) {
            size_t index = wanted.indices ? wanted.indices[i] : i;
            forecaster->predictions[target * goal->horizon_count + index] =
                outlook_predict(outlook, readout, target, index);
        }
    }
}

SELDOM static void predict_some(Forecaster *forecaster, const double *state,
                                const ForecasterRow *row)
{
    const Readout *readout = forecaster->readout;
    size_t horizons = readout->goal.horizon_count;
    Wanted wanted = {horizons, NULL};
    if (!row->every_horizon)
        wanted.count = forecaster->monitor
                           ? monitor_checked(forecaster->monitor, row->age, &wanted.indices)
                           : 0;
    if (readout->bands && wanted.count > 0)
        predict_bands(forecaster, state, row, wanted);
    for (size_t i = 0; !readout->bands && i < wanted.count; i++)
        for (size_t at = wanted.indices[i]; at < readout->output_count; at += horizons)
            forecaster->predictions[at] = readout_predict_output(readout, row->features, at);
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
    forecaster->forecast.uptake = adapter_learn(forecaster->adapter, 0, example.features,
                                                forecaster->wanted, forecaster->misses);
}

/* Under the absolute loss, a far miss pulls no harder than a usual one. */
static bool adapt_band(void *context, const BandExample *example, Error *error)
{
    (void)error;
    Forecaster *forecaster = context;
    const Readout *band = &forecaster->readout->bands[example->band];
    double wanted = band_wanted(example), predicted;
    if (forecaster->readout->goal.loss == LOSS_ABSOLUTE) {
        readout_weigh(band, example->features, &predicted);
        wanted = predicted + clipped(wanted - predicted, readout_expected_error(band, 0));
    }
    Uptake uptake = adapter_learn(forecaster->adapter, example->band, example->features, &wanted,
                                  forecaster->misses ? forecaster->misses + example->band : NULL);
    if (uptake > forecaster->forecast.uptake)
        forecaster->forecast.uptake = uptake;
    return true;
}

static void adapt_bands(Forecaster *forecaster, char *key_state, const ForecasterRow *row)
{
    BandRow taken = {row->age, row->features, row->actual, row->values, row->local_time};
    (void)band_examples_add(&forecaster->examples, key_state + forecaster->layout.examples_at,
                            &taken, adapt_band, forecaster, &(int){0}, NULL);
}

static bool is_held(const Goal *goal, const ForecasterRow *row, size_t target)
{
    return goal->targets[target].input != NOT_AN_INPUT && isnan(row->actual[target]);
}

static void follow_drift(Forecaster *forecaster, char *key_state, const ForecasterRow *row)
{
    const Goal *goal = &forecaster->readout->goal;
    bool blind = row->fed_back;
    for (size_t i = 0; i < goal->target_count; i++)
        blind |= is_held(goal, row, i);
    double *rows = (double *)(key_state + forecaster->layout.fed_rows_at);
    *rows = blind ? *rows + 1 : 0;
    for (size_t i = 0; i < goal->target_count; i++)
        forecaster->drift[i] = row->fed_back ? loop_drift_after(row->fed_back, i, *rows)
                               : is_held(goal, row, i)
                                   ? held_drift_after(forecaster->readout, i, *rows)
                                   : 0;
}

SELDOM static void follow_targets(Forecaster *forecaster, char *key_state, const ForecasterRow *row)
{
    MonitoredKey key = {key_state, &forecaster->layout.pending,
                        (History *)(key_state + forecaster->layout.history_at), forecaster->units,
                        forecaster->drift};
    forecaster->misses =
        forecaster->options.keyed ? (double *)(key_state + forecaster->layout.misses_at) : NULL;
    forecaster->forecast.uptake = UPTAKE_NONE;
    if (forecaster->options.coverage > 0)
        follow_drift(forecaster, key_state, row);
    pending_push(key.pending, key.history, row->age, row->features, row->actual);
    monitor_note(forecaster->monitor, &key, forecaster->predictions);
    if (row->features && row->every_horizon && forecaster->options.coverage > 0)
        set_bounds(forecaster, &key);
    forecaster->forecast.worst_miss =
        monitor_check(forecaster->monitor, &key, row->actual, forecaster->anomaly);
    for (size_t i = 0; i < forecaster->readout->goal.target_count; i++)
        forecaster->alarm[i] = forecaster->anomaly[i] > 1;
    if (forecaster->adapter && forecaster->readout->bands)
        adapt_bands(forecaster, key_state, row);
    else if (forecaster->adapter)
        adapt(forecaster, key.history, row->features);
}

const Forecast *forecaster_row(Forecaster *forecaster, void *key_state, const ForecasterRow *row)
{
    const Goal *goal = &forecaster->readout->goal;
    double *outlook_state =
        goal->banded ? (double *)((char *)key_state + forecaster->layout.outlook_at) : NULL;
    if (outlook_state)
        outlook_step(&forecaster->outlook, outlook_state, row->values, row->local_time);
    if (row->features && !outlook_state && (row->every_horizon || goal->classify))
        readout_predict(forecaster->readout, row->features, forecaster->predictions);
    else if (row->features)
        predict_some(forecaster, outlook_state, row);
    if (forecaster->monitor)
        follow_targets(forecaster, key_state, row);
    if (row->features && goal->classify)
        judge_class(forecaster,
                    forecaster->layout.sums_scores && row->age >= goal->washout ? key_state : NULL);
    return &forecaster->forecast;
}

SELDOM static Soundness judge_outputs_from(const Forecaster *forecaster, size_t first, Error *why)
{
    const Goal *goal = &forecaster->readout->goal;
    if (goal->classify)
        return PREDICTIONS_SOUND;
    for (size_t i = first; i < forecaster->readout->output_count; i++)
        if (!isfinite(forecaster->predictions[i]))
            return PREDICTIONS_OVERFLOWED;
    error_set(why, ERROR_DATA,
              "the prediction of %s, %.4g, is far outside all that training saw; distrust it, and "
              "look for a glitch or lost rows just before, or retrain",
              QUOTED(goal->targets[first / goal->horizon_count].column.name),
              forecaster->predictions[first]);
    return PREDICTIONS_ABSURD;
}

static inline bool is_plausible(const Forecaster *forecaster, size_t output, double prediction)
{
    Range range = forecaster->plausible[output];
    return prediction >= range.low && prediction <= range.high;
}

Soundness forecaster_soundness(const Forecaster *forecaster, Error *why)
{
    for (size_t i = 0; i < forecaster->readout->output_count; i++)
        if (!is_plausible(forecaster, i, forecaster->predictions[i]))
            return judge_outputs_from(forecaster, i, why);
    return PREDICTIONS_SOUND;
}

bool forecaster_is_stateless(const Forecaster *forecaster)
{
    const Goal *goal = &forecaster->readout->goal;
    return !forecaster->monitor && !goal->banded && !goal->classify;
}

size_t forecaster_rows(const Forecaster *forecaster, const char *features, size_t stride,
                       size_t rows, double *predictions)
{
    size_t outputs = forecaster->readout->output_count;
    for (size_t row = 0; row < rows; row++, predictions += outputs) {
        readout_predict(forecaster->readout, features + row * stride, predictions);
        for (size_t i = 0; i < outputs; i++)
            if (!is_plausible(forecaster, i, predictions[i]))
                return row;
    }
    return rows;
}

Adapter *forecaster_adapter(const Forecaster *forecaster)
{
    return forecaster ? forecaster->adapter : NULL;
}

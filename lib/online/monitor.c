#include "online/monitor.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "fit/bands.h"
#include "online/alarm.h"

/* Of the logarithm of an interval's width. */
#define WIDTH_STEP 0.05

/* A miss of so many half widths shows that a width which had shrunk is stale, and doubles it. */
#define STALE_WIDTHS 4
/* A true value that has stood still for so many rows is that of an idle plant, or a dead sensor. */
#define FROZEN_ROWS 32
/* So many rows on end within so many expected errors show that a time of trouble is over. */
#define CALM_ROWS 64
#define CALM_ERRORS 3

/* Neighbouring rows miss alike, and bands are costly, so all but the first take turns. */
enum { BAND_TURNS = 3, TURN_STEPS = 2 };

_Static_assert(sizeof(AlarmState) == 3 * sizeof(double), "checkpoints store three numbers");

/* A horizon that is checked, for every target. */
typedef struct {
    uint32_t horizon;
    size_t ring_at; /* in slots, within a target's rings */
    QuantileSteps steps;
} Check;

typedef struct {
    double expected_error, first_half_width;
    size_t multiple; /* which of a key's it follows */
} OutputRule;

struct Monitor {
    MonitorLayout layout;
    bool shared;
    size_t check_count, ring_slots;
    size_t *checked; /* each check's horizon, as an index; then room for monitor_checked */
    Check *checks;
    OutputRule *rules;
    AlarmRule alarm_rule;
};

/* Where a prediction and its half width wait. */
typedef struct {
    double *prediction, *half_width;
} Note;

bool monitor_shares_checks(const Goal *goal, MonitorOptions options)
{
    return goal->banded || (!options.unbanded && goal_bands(goal).count < goal->horizon_count);
}

/* Alarms need only the nearest horizon, which is the first band. */
static size_t check_count_of(size_t count, MonitorOptions options)
{
    return options.coverage > 0 ? count : options.alarm_rate > 0;
}

static size_t middle_of(const Band *band)
{
    return band->first + band->count / 2;
}

MonitorLayout monitor_plan(const Goal *goal, MonitorOptions options, StateLayout *parts)
{
    size_t targets = goal->target_count, multiples = goal->horizon_count, ring_slots = 0;
    MonitorLayout layout = {goal, options, .note_count = 2 * goal_output_count(goal)};
    bool shared = monitor_shares_checks(goal, options);
    if (shared) {
        Bands bands = goal_bands(goal);
        multiples = bands.count;
        for (size_t i = 0; i < check_count_of(bands.count, options); i++)
            ring_slots += goal->horizons[middle_of(&bands.at[i])] + 1;
        layout.note_count = goal->banded && options.alarm_rate > 0 ? targets : 0;
    }
    layout.multiples_at =
        state_layout_add(parts, shared ? "BAND" : "WIDE",
                         options.coverage > 0 ? targets * multiples : 0, sizeof(double));
    layout.alarms_at =
        state_layout_add(parts, "ALRM", options.alarm_rate > 0 ? 3 * targets : 0, sizeof(double));
    layout.rings_at = state_layout_add(parts, "DUE.", 2 * targets * ring_slots, sizeof(double));
    layout.runs_at =
        state_layout_add(parts, "SAME", check_count_of(1, options) * 2 * targets, sizeof(double));
    layout.calm_at =
        state_layout_add(parts, "CALM", check_count_of(1, options) * targets, sizeof(double));
    return layout;
}

double monitor_memory_bytes(const Goal *goal)
{
    return (double)(goal_output_count(goal) * sizeof(OutputRule) +
                    goal->horizon_count * (sizeof(Check) + 2 * sizeof(size_t)));
}

static void make_checks(Monitor *monitor, const Bands *bands)
{
    const Goal *goal = monitor->layout.goal;
    MonitorOptions options = monitor->layout.options;
    monitor->check_count =
        check_count_of(monitor->shared ? bands->count : goal->horizon_count, options);
    for (size_t i = 0; i < monitor->check_count; i++) {
        monitor->checked[i] = monitor->shared ? middle_of(&bands->at[i]) : i;
        uint32_t horizon = goal->horizons[monitor->checked[i]];
        /* At a long horizon, misses come in runs before any change of width can answer them. */
        double delay = fmax(1, sqrt(horizon / 10.0));
        if (goal->banded && i > 0)
            delay /= TURN_STEPS;
        monitor->checks[i] = (Check){horizon, monitor->ring_slots,
                                     quantile_steps(1 - options.coverage, WIDTH_STEP / delay)};
        monitor->ring_slots += horizon + 1;
    }
}

static void make_rules(Monitor *monitor, const Bands *bands, const double *expected_errors)
{
    const Goal *goal = monitor->layout.goal;
    double size = normal_size_exceeded_by(1 - monitor->layout.options.coverage);
    for (size_t i = 0; i < goal_output_count(goal); i++) {
        size_t target = i / goal->horizon_count, index = i % goal->horizon_count;
        monitor->rules[i] =
            (OutputRule){expected_errors[i], expected_errors[i] * size,
                         monitor->shared ? target * bands->count + band_of(bands, index) : i};
    }
}

Monitor *monitor_open(const MonitorLayout *layout, const double *expected_errors, Error *error)
{
    const Goal *goal = layout->goal;
    Monitor *monitor = allocate(1, sizeof *monitor, error);
    if (!monitor)
        return NULL;
    *monitor = (Monitor){*layout, monitor_shares_checks(goal, layout->options),
                         .checked = allocate(2 * goal->horizon_count, sizeof(size_t), error),
                         .checks = allocate(goal->horizon_count, sizeof(Check), error),
                         .rules = allocate(goal_output_count(goal), sizeof(OutputRule), error)};
    if (!monitor->checked || !monitor->checks || !monitor->rules) {
        monitor_close(monitor);
        return NULL;
    }
    Bands bands = goal_bands(goal);
    make_checks(monitor, &bands);
    make_rules(monitor, &bands, expected_errors);
    if (layout->options.alarm_rate > 0)
        monitor->alarm_rule = alarm_rule(layout->options.alarm_rate);
    return monitor;
}

void monitor_close(Monitor *monitor)
{
    if (!monitor)
        return;
    free(monitor->checked);
    free(monitor->checks);
    free(monitor->rules);
    free(monitor);
}

static bool has_turn(const Monitor *monitor, size_t check, uint64_t age)
{
    return !monitor->layout.goal->banded || check == 0 || (age + check) % BAND_TURNS == 0;
}

size_t monitor_checked(Monitor *monitor, uint64_t age, const size_t **horizon_indices)
{
    size_t *indices = monitor->checked + monitor->check_count, count = 0;
    for (size_t check = 0; check < monitor->check_count; check++)
        if (has_turn(monitor, check, age))
            indices[count++] = monitor->checked[check];
    *horizon_indices = indices;
    return count;
}

static size_t output_of(const Monitor *monitor, size_t target, size_t check)
{
    return target * monitor->layout.goal->horizon_count + monitor->checked[check];
}

static double *multiple_of(const Monitor *monitor, const MonitoredKey *key, size_t output)
{
    return (double *)(key->state + monitor->layout.multiples_at) + monitor->rules[output].multiple;
}

/* Of `row`, which is `back` rows before the newest. */
static Note note_of(const Monitor *monitor, const MonitoredKey *key, size_t target, size_t check,
                    PendingRow *row, size_t back)
{
    if (!monitor->shared) {
        double *prediction = row->notes + output_of(monitor, target, check);
        return (Note){prediction, prediction + goal_output_count(monitor->layout.goal)};
    }
    const Check *ring = &monitor->checks[check];
    size_t slot = target * monitor->ring_slots + ring->ring_at +
                  (key->history->next_age - 1 - back) % (ring->horizon + 1);
    double *prediction = (double *)(key->state + monitor->layout.rings_at) + 2 * slot;
    return (Note){prediction, prediction + 1};
}

static bool keeps_units(const Monitor *monitor)
{
    return monitor->shared && monitor->layout.note_count > 0;
}

double monitor_half_width(const Monitor *monitor, const MonitoredKey *key, size_t output)
{
    if (monitor->layout.options.coverage == 0)
        return 0;
    size_t target = output / monitor->layout.goal->horizon_count;
    double half = monitor->rules[output].first_half_width;
    if (key->drift[target] > 0) {
        double nearest = monitor->rules[output_of(monitor, target, 0)].first_half_width;
        half = sqrt(half * half + nearest * nearest * key->drift[target]);
    }
    return half * quantile_multiple(*multiple_of(monitor, key, output)) * key->units[target];
}

void monitor_note(const Monitor *monitor, const MonitoredKey *key, const double *predictions)
{
    PendingRow *row = pending_usable(key->pending, key->history, 0);
    for (size_t target = 0; row && target < monitor->layout.goal->target_count; target++) {
        if (keeps_units(monitor))
            row->notes[target] = key->units[target];
        for (size_t check = 0; check < monitor->check_count; check++) {
            if (!has_turn(monitor, check, key->history->next_age - 1))
                continue;
            size_t output = output_of(monitor, target, check);
            Note note = note_of(monitor, key, target, check, row, 0);
            *note.prediction = predictions[output];
            *note.half_width = monitor_half_width(monitor, key, output);
        }
    }
}

/* A miss is measured in the unit of the row that predicted, since it may have moved this row's. */
static double judge_miss(const Monitor *monitor, const MonitoredKey *key, const PendingRow *origin,
                         size_t target, double size, bool frozen)
{
    double unit = keeps_units(monitor) ? origin->notes[target] : 1;
    double errors = size / (unit * monitor->rules[output_of(monitor, target, 0)].expected_error);
    AlarmState *alarms = (AlarmState *)(key->state + monitor->layout.alarms_at);
    return alarm_score(&monitor->alarm_rule, &alarms[target], errors, frozen);
}

static bool is_frozen(const Monitor *monitor, const MonitoredKey *key, size_t target, double actual)
{
    double *last = (double *)(key->state + monitor->layout.runs_at) + 2 * target, *rows = last + 1;
    if (!isnan(actual)) {
        *rows = actual == *last ? *rows + 1 : 0;
        *last = actual;
    }
    return *rows >= FROZEN_ROWS;
}

static void judge_width(double *multiple, QuantileSteps steps, double size, double half_width,
                        bool frozen)
{
    if (size > STALE_WIDTHS * half_width && quantile_multiple(*multiple) < 1.0 / STALE_WIDTHS)
        steps.up = 2;
    quantile_update(multiple, steps, size > half_width, frozen);
}

static double expected_miss(const Monitor *monitor, const MonitoredKey *key, size_t target)
{
    return key->units[target] * monitor->rules[output_of(monitor, target, 0)].expected_error *
           sqrt(1 + key->drift[target]);
}

static void deflate(double *multiple)
{
    if (quantile_multiple(*multiple) > CALM_ERRORS)
        *multiple = 0;
}

/* Widths and thresholds grow quickly, and would take a thousand rows to shrink by themselves. */
static void follow_calm(const Monitor *monitor, const MonitoredKey *key, size_t target,
                        double errors, bool frozen)
{
    double *rows = (double *)(key->state + monitor->layout.calm_at) + target;
    *rows = errors < CALM_ERRORS && !frozen ? *rows + 1 : 0;
    if (*rows != CALM_ROWS)
        return;
    MonitorOptions options = monitor->layout.options;
    bool inflated =
        options.coverage > 0 &&
        quantile_multiple(*multiple_of(monitor, key, output_of(monitor, target, 0))) > CALM_ERRORS;
    for (size_t check = 0; inflated && check < monitor->check_count; check++)
        deflate(multiple_of(monitor, key, output_of(monitor, target, check)));
    AlarmState *alarms = (AlarmState *)(key->state + monitor->layout.alarms_at);
    if (options.alarm_rate > 0)
        deflate(&alarms[target].usual);
}

double monitor_check(const Monitor *monitor, const MonitoredKey *key, const double *actual,
                     double *anomalies)
{
    const Goal *goal = monitor->layout.goal;
    MonitorOptions options = monitor->layout.options;
    double worst = 0;
    for (size_t target = 0; target < goal->target_count; target++) {
        anomalies[target] = NAN;
        bool frozen = monitor->check_count > 0 && is_frozen(monitor, key, target, actual[target]);
        for (size_t check = 0; check < monitor->check_count; check++) {
            size_t back = monitor->checks[check].horizon;
            PendingRow *origin = pending_usable(key->pending, key->history, back);
            if (!origin || !has_turn(monitor, check, key->history->next_age - 1 - back))
                continue;
            Note note = note_of(monitor, key, target, check, origin, back);
            double size =
                fabs(target_miss(&goal->targets[target], actual[target], *note.prediction));
            if (isnan(size))
                continue;
            if (check == 0) {
                double errors = size / expected_miss(monitor, key, target);
                worst = fmax(worst, errors);
                follow_calm(monitor, key, target, errors, frozen);
            }
            if (options.coverage > 0)
                judge_width(multiple_of(monitor, key, output_of(monitor, target, check)),
                            monitor->checks[check].steps, size, *note.half_width, frozen);
            if (options.alarm_rate > 0 && check == 0)
                anomalies[target] = judge_miss(monitor, key, origin, target, size, frozen);
        }
    }
    return worst;
}

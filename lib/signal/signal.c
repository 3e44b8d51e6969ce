#include "signal/signal.h"

#include <math.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "clock/civil.h"
#include "num/elementary.h"

static void uniform_step(Signal *signal, double *row)
{
    row[0] = random_uniform(&signal->random, -1, 1);
}

/*
 * The recurrence runs away once y stays above 1, so an input that would take it there is drawn
 * again. While y is at most 1, `rest` is at most 0.9 and over a quarter of all draws will do.
 */
static void narma_step(Signal *signal, double *row)
{
    double *u = signal->narma.u, *y = signal->narma.y, sum = 0;
    size_t now = signal->time % NARMA_ORDER;
    for (size_t i = 0; i < NARMA_ORDER; i++)
        sum += y[i];
    double last = y[(now + NARMA_ORDER - 1) % NARMA_ORDER];
    double rest = 0.3 * last + 0.05 * last * sum + 0.1;
    do {
        u[now] = random_uniform(&signal->random, 0, 0.5);
        y[now] = rest + 1.5 * u[(now + 1) % NARMA_ORDER] * u[now];
    } while (y[now] > 1);
    row[0] = u[now];
    row[1] = y[now];
}

static double mackey_glass_feed(double x)
{
    double square = x * x, fourth = square * square;
    return 0.2 * x / (1 + fourth * fourth * square);
}

static void mackey_glass_start(Signal *signal)
{
    double x = signal->mackey_glass.x = random_uniform(&signal->random, 0.5, 1.3);
    for (size_t i = 0; i < MACKEY_GLASS_PAST; i++)
        signal->mackey_glass.feed[i] = signal->mackey_glass.middle_feed[i] = mackey_glass_feed(x);
}

/* Runge-Kutta. A cubic through each step's ends and slopes keeps the delayed term fourth-order. */
static void mackey_glass_step(Signal *signal, double *row)
{
    const double step = 1.0 / MACKEY_GLASS_STEPS, decay = 0.1;
    double *feed = signal->mackey_glass.feed, *middle_feed = signal->mackey_glass.middle_feed;
    double x = signal->mackey_glass.x;
    size_t first = signal->time * MACKEY_GLASS_STEPS % MACKEY_GLASS_PAST;
    for (size_t at = first; at < first + MACKEY_GLASS_STEPS; at++) {
        double end_feed = feed[(at + 1) % MACKEY_GLASS_PAST];
        double k1 = feed[at] - decay * x;
        double k2 = middle_feed[at] - decay * (x + step / 2 * k1);
        double k3 = middle_feed[at] - decay * (x + step / 2 * k2);
        double k4 = end_feed - decay * (x + step * k3);
        double next = x + step / 6 * (k1 + 2 * (k2 + k3) + k4);
        double end_slope = end_feed - decay * next;
        feed[at] = mackey_glass_feed(x);
        middle_feed[at] = mackey_glass_feed((x + next) / 2 + step / 8 * (k1 - end_slope));
        x = next;
    }
    row[0] = signal->mackey_glass.x = x;
}

static void lorenz_start(Signal *signal)
{
    for (size_t i = 0; i < 3; i++)
        signal->lorenz[i] = random_uniform(&signal->random, 1, 10);
}

/* The slope at `point` + `distance` * `direction`. */
static void lorenz_slope(const double *point, double distance, const double *direction,
                         double *slope)
{
    double x = point[0] + distance * direction[0], y = point[1] + distance * direction[1];
    double z = point[2] + distance * direction[2];
    slope[0] = 10 * (y - x);
    slope[1] = x * (28 - z) - y;
    slope[2] = x * y - 8.0 / 3 * z;
}

static void lorenz_step(Signal *signal, double *row)
{
    enum { STEPS = 8 };
    const double step = 0.02 / STEPS;
    double *point = signal->lorenz, k1[3], k2[3], k3[3], k4[3];
    for (size_t n = 0; n < STEPS; n++) {
        lorenz_slope(point, 0, point, k1);
        lorenz_slope(point, step / 2, k1, k2);
        lorenz_slope(point, step / 2, k2, k3);
        lorenz_slope(point, step, k3, k4);
        for (size_t i = 0; i < 3; i++)
            row[i] = point[i] += step / 6 * (k1[i] + 2 * (k2[i] + k3[i]) + k4[i]);
    }
}

/* Four decimals, as a logger would write. */
static double logged(double value)
{
    return floor(value * 1e4 + 0.5) / 1e4;
}

static double measured(Signal *signal, double value, double noise)
{
    return logged(value + noise * random_normal(&signal->random));
}

/* Within (-1, 1). Each of two filters moves `rate` of the way to its input in a row. */
static double smooth_input(Signal *signal, double rate)
{
    double noise = random_normal(&signal->random) * 2 / sqrt(rate);
    signal->plant.rough += rate * (noise - signal->plant.rough);
    signal->plant.smooth += rate * (signal->plant.rough - signal->plant.smooth);
    return portable_tanh(signal->plant.smooth);
}

/* Moves what drains in a row out of `level`, and returns it. */
static double drain(double *level)
{
    double outflow = fmin(*level, 0.5 * sqrt(*level));
    *level -= outflow;
    return outflow;
}

static void tanks_step(Signal *signal, double *row)
{
    const double height = 10;
    double *upper = &signal->plant.first, *lower = &signal->plant.second;
    row[0] = logged(5 + 5 * smooth_input(signal, 0.125));
    *upper = fmin(*upper + 0.025 * row[0] * row[0], height);
    *lower += drain(upper);
    drain(lower);
    row[1] = measured(signal, *lower, 0.03);
}

static void drift_step(Signal *signal, double *row)
{
    enum { PERIOD = 40000 };
    double gain = 1 + 0.5 * portable_sin(2 * M_PI * (double)(signal->time % PERIOD) / PERIOD);
    row[0] = logged(smooth_input(signal, 0.25));
    signal->plant.first += 0.3 * (portable_tanh(1.5 * row[0]) - signal->plant.first);
    signal->plant.second += 0.3 * (signal->plant.first - signal->plant.second);
    row[1] = measured(signal, gain * signal->plant.second, 0.01);
}

/* From 0 at `from` up to 1, and down to 0 again at `to`. */
static double arch(double hour, double from, double to)
{
    return hour > from && hour < to ? portable_sin(M_PI * (hour - from) / (to - from)) : 0;
}

static double tenths(double value)
{
    return floor(value * 10 + 0.5) / 10;
}

static void load_step(Signal *signal, double *row)
{
    enum { FIRST_DAY = 19723, SATURDAY = 5 }; /* 2024-01-01 */
    int64_t day = FIRST_DAY + (int64_t)(signal->time / 24);
    double hour = (double)(signal->time % 24), working = civil_weekday(day) < SATURDAY;
    double outside = tenths(18 + 5 * portable_sin(2 * M_PI * (hour - 9) / 24) +
                            8 * smooth_input(signal, 1.0 / 24));
    double rhythm = 100 + 15 * arch(hour, 5, 24) + 50 * working * arch(hour, 6, 20);
    double cooling = 5 * working * arch(hour, 11, 19) * fmax(outside - 20, 0);
    double *wander = &signal->plant.first;
    *wander = 0.9 * *wander + random_normal(&signal->random);
    row[0] = (double)day * SECONDS_PER_DAY + hour * SECONDS_PER_HOUR;
    row[1] = tenths(rhythm + cooling + *wander + 1.5 * random_normal(&signal->random));
    row[2] = outside;
}

static const SignalKind kinds[] = {
    {"narma10", "u,y", 2, 0, NULL, narma_step, false},
    {"mackey-glass", "x", 1, 1000, mackey_glass_start, mackey_glass_step, false},
    {"lorenz", "x,y,z", 3, 2000, lorenz_start, lorenz_step, false},
    {"tanks", "u,y", 2, 200, NULL, tanks_step, false},
    {"drift", "u,y", 2, 0, NULL, drift_step, false},
    {"load", "time,power,outside", 3, 0, NULL, load_step, true},
    {"uniform", "u", 1, 0, NULL, uniform_step, false},
};

static bool refuse_name(const char *name, Error *error)
{
    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        buffer_printf(&names, "%s%s", i > 0 ? ", " : "", kinds[i].name);
    if (buffer_check(&names, error))
        error_set(error, ERROR_USAGE, "no signal is called %s; choose from %s", QUOTED(name),
                  names.data);
    buffer_free(&names);
    return false;
}

bool signal_start(Signal *signal, const char *name, uint64_t seed, Error *error)
{
    memset(signal, 0, sizeof *signal);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0)
            signal->kind = &kinds[i];
    if (!signal->kind)
        return refuse_name(name, error);
    random_start(&signal->random, seed, name);
    if (signal->kind->start)
        signal->kind->start(signal);
    double dropped[MAX_SIGNAL_COLUMNS];
    while (signal->time < signal->kind->transient)
        signal_next(signal, dropped);
    return true;
}

void signal_next(Signal *signal, double row[MAX_SIGNAL_COLUMNS])
{
    signal->kind->step(signal, row);
    signal->time++;
}

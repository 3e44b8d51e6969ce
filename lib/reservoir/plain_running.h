/* A level and a spread that follow a series. */
#ifndef ESN_RESERVOIR_PLAIN_RUNNING_H
#define ESN_RESERVOIR_PLAIN_RUNNING_H

#include <stdbool.h>

#include "kernel/precision.h"

/* Doubles of state, all zero at first. */
enum {
    RUNNING_COUNT,
    RUNNING_LEVEL,
    RUNNING_SPREAD,
    RUNNING_SLOW_SPREAD,
    RUNNING_DOUBT,
    RUNNING_LAST, /* believed value */
    RUNNING_JUMP, /* from that, while it is not known whether it will last */
    RUNNING_JUMP_ROWS,
    RUNNING_SIZE
};

enum { WILD_SPREADS = 25, LASTING_JUMP_ROWS = 5 };

INLINE double clipped(double value, double limit)
{
    return value > limit ? limit : value < -limit ? -limit : value;
}

INLINE double absolute(double value)
{
    return value < 0 ? -value : value;
}

/* A running mean over about `rows` values, which is the plain mean until there are so many. */
INLINE double mean_after(double mean, double value, double count, double rows)
{
    return mean + (value - mean) / (count < rows ? count : rows);
}

/*
 * A sensor that is moved or replaced jumps far, and stays. The level then moves with it at once,
 * and the spreads not at all. Gives that shift, by which the caller moves what else it keeps.
 */
INLINE double running_follow(double *running, double value, double rows)
{
    double *jump = running + RUNNING_JUMP, *lasted = running + RUNNING_JUMP_ROWS;
    double step = value - running[RUNNING_LAST],
           spread = running[RUNNING_SPREAD] + running[RUNNING_SLOW_SPREAD];
    if (*lasted > 0) {
        *lasted = absolute(step - *jump) < absolute(*jump) / 4 ? *lasted + 1 : 0;
    } else if (running[RUNNING_COUNT] > rows && spread > 0 &&
               absolute(step) / spread / WILD_SPREADS > 1 + running[RUNNING_DOUBT]) {
        *jump = step;
        *lasted = 1;
    }
    if (*lasted < LASTING_JUMP_ROWS)
        return 0;
    *lasted = 0;
    running[RUNNING_LEVEL] += *jump;
    return *jump;
}

/*
 * One wild value would stay in the means for months, so it is not believed. Each such value
 * quadruples the limit for a while, so a real jump, or a kind of spike that recurs, soon is.
 */
INLINE bool running_believes(double *running, double value, double rows)
{
    double *doubt = running + RUNNING_DOUBT,
           spread = running[RUNNING_SPREAD] + running[RUNNING_SLOW_SPREAD];
    bool wild = running[RUNNING_COUNT] > rows && spread > 0 &&
                absolute(value - running[RUNNING_LEVEL]) / spread / WILD_SPREADS > 1 + *doubt;
    *doubt = wild ? multiply_doubles(4, *doubt) + 3 : *doubt - *doubt / (7 * rows);
    return !wild && running[RUNNING_JUMP_ROWS] == 0;
}

/* `rows` is the shortest season, or its like. */
INLINE void running_add(double *running, double value, double rows)
{
    double count = running[RUNNING_COUNT] += 1;
    double level = mean_after(running[RUNNING_LEVEL], value, count, 2 * rows);
    double away = absolute(value - level);
    running[RUNNING_LAST] = value;
    running[RUNNING_LEVEL] = level;
    running[RUNNING_SPREAD] = mean_after(running[RUNNING_SPREAD], away, count, 7 * rows);
    running[RUNNING_SLOW_SPREAD] =
        mean_after(running[RUNNING_SLOW_SPREAD], away, count, 200 * rows);
}

/* About a deviation. An idle stretch cannot take it to nothing, and it is never 0. */
INLINE double running_unit(const double *running, double spread)
{
    return multiply_doubles(1.25, spread) + running[RUNNING_SLOW_SPREAD] / 8 +
           absolute(running[RUNNING_LEVEL]) / 1e12 + 1e-100;
}

INLINE double running_scaled(const double *running, double value)
{
    return clipped(
        (value - running[RUNNING_LEVEL]) / running_unit(running, running[RUNNING_SPREAD]), 20);
}

/* The value on that scale, after learning from it if it is `fresh`. */
INLINE double running_take(double *running, double value, bool fresh, double rows)
{
    if (fresh)
        running_follow(running, value, rows);
    if (fresh && running_believes(running, value, rows))
        running_add(running, value, rows);
    return running[RUNNING_COUNT] > 0 ? running_scaled(running, value) : 0;
}

#endif

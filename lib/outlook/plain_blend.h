/*
 * Simple seasonal guesses at a series, and their blend, which favours those that have lately missed
 * least. Each key has its own blend, so one readout serves keys whose rhythms differ.
 */
#ifndef ESN_OUTLOOK_PLAIN_BLEND_H
#define ESN_OUTLOOK_PLAIN_BLEND_H

#include "outlook/plain_series.h"

/* The shortest season has no correction. */
INLINE size_t guess_count(const OutlookPlan *plan)
{
    return plan->season_count > 0 ? DRIFT_GUESSES + plan->season_count * SEASON_GUESSES - 1 : 0;
}

/* For a cycle that is a row shorter or longer than the shortest season, or that climbs. */
INLINE double drift_guess(const OutlookPlan *plan, const double *series, size_t guess, size_t ahead)
{
    size_t period = plan->periods[0], turns = (ahead + period - 1) / period;
    return series_cycle_ago(plan, series, period + guess > 1 ? period + guess - 1 : 1, ahead) +
           (guess == 1 ? multiply_doubles((double)turns, series[SERIES_DRIFT]) : 0);
}

/* Each season guesses its slowest profile with the correction, its last value, and its profiles. */
INLINE double series_guess(const OutlookPlan *plan, const double *series, size_t guess,
                           size_t ahead)
{
    if (guess < DRIFT_GUESSES)
        return drift_guess(plan, series, guess, ahead);
    size_t season = (guess - DRIFT_GUESSES + 1) / SEASON_GUESSES,
           kind = (guess - DRIFT_GUESSES + 1) % SEASON_GUESSES;
    if (kind == 0)
        return series_usual(plan, series, season, PROFILES - 1, ahead) +
               series[series_correction_at(plan, series, season, ahead)];
    return kind == 1 ? series_last_time(plan, series, season, ahead)
                     : series_usual(plan, series, season, kind - 2, ahead);
}

/* What the blend missed `back` rows before the newest, or 0 if that is not kept. */
INLINE double blend_miss(const double *series, size_t back)
{
    size_t rows = series_rows(series);
    return back < rows && back < KEPT_MISSES
               ? series[BLEND_MISSES + (rows - 1 - back) % KEPT_MISSES]
               : 0;
}

/* A guess's share goes by the inverse fourth power of its error. */
INLINE void blend_share_out(const OutlookPlan *plan, double *series)
{
    double *errors = series + GUESS_ERROR, *shares = series + GUESS_SHARE;
    double least = errors[0], total = 0;
    for (size_t i = 0; i < guess_count(plan); i++)
        least = errors[i] < least ? errors[i] : least;
    for (size_t i = 0; i < guess_count(plan); i++) {
        double ratio = errors[i] > least ? least / errors[i] : 1;
        double square = multiply_doubles(ratio, ratio);
        total += shares[i] = multiply_doubles(square, square);
    }
    for (size_t i = 0; i < guess_count(plan); i++)
        shares[i] /= total;
}

/* The blend is the level, and each guess's share of its distance from that. */
INLINE void blend_learn(const OutlookPlan *plan, double *series, double value, bool real)
{
    double count = series[RUNNING_COUNT], level = series[RUNNING_LEVEL], miss = value - level;
    for (size_t i = 0; i < guess_count(plan); i++) {
        double guess = series_guess(plan, series, i, 1), *error = series + GUESS_ERROR + i;
        miss -= multiply_doubles(series[GUESS_SHARE + i], guess - level);
        if (real)
            *error = mean_after(*error, absolute(value - guess), count,
                                multiply_doubles(4, plan->running_rows));
    }
    series[BLEND_MISSES + series_rows(series) % KEPT_MISSES] = miss;
    surprises_add(series + BLEND_SURPRISE, miss);
    if (!real)
        return;
    series[BLEND_ERROR] = mean_after(series[BLEND_ERROR], absolute(miss), count,
                                     multiply_doubles(7, plan->running_rows));
    series[BLEND_SLOW_ERROR] = mean_after(series[BLEND_SLOW_ERROR], series[BLEND_ERROR], count,
                                          multiply_doubles(200, plan->running_rows));
    if (plan->season_count > 0 && series_rows(series) >= plan->periods[0])
        series[SERIES_DRIFT] +=
            (value - series_last_time(plan, series, 0, 1) - series[SERIES_DRIFT]) /
            plan->running_rows;
    blend_share_out(plan, series);
}

/* A missing or wild value goes on as the shortest season would, and teaches nothing. */
INLINE void series_add(const OutlookPlan *plan, double *series, double value)
{
    double shift = value == value ? running_follow(series, value, plan->running_rows) : 0;
    if (shift != 0)
        series_shift(plan, series, shift);
    bool real = value == value && running_believes(series, value, plan->running_rows);
    size_t rows = series_rows(series);
    if (!real && rows == 0)
        return;
    if (!real)
        value = series_back(plan, series, 0);
    if (!real && plan->season_count > 0)
        value += series_usual(plan, series, 0, 0, 1) - series_usual(plan, series, 0, 0, 0);
    if (rows > 0)
        blend_learn(plan, series, value, real);
    for (size_t season = plan->season_count; season-- > 0;)
        series_learn(plan, series, season, value, real);
    if (real)
        running_add(series, value, plan->running_rows);
    series[SERIES_RING + rows % plan->history] = value;
    series[SERIES_ROWS] += 1;
    for (size_t i = 0; i < SMOOTHINGS; i++)
        series[SERIES_SMOOTH + i] =
            mean_after(series[SERIES_SMOOTH + i], value, series[SERIES_ROWS], 2 << i);
}

#endif

/* What the outlook remembers of one column: its latest values, running means and seasonal profiles.
 */
#ifndef ESN_OUTLOOK_PLAIN_SERIES_H
#define ESN_OUTLOOK_PLAIN_SERIES_H

#include <stdbool.h>
#include <stddef.h>

#include "reservoir/plain_running.h"

enum {
    OUTLOOK_SEASONS = 4,
    SMOOTHINGS = 8, /* over 2, 4, 8 ... rows */
    PROFILES = 2,   /* of each season, over 4 and 16 periods */
    SURPRISES = 3,  /* what a profile or the blend missed, over 4, 16 and 64 rows */
    SEASON_GUESSES = PROFILES + 2,
    DRIFT_GUESSES = 3,
    MOST_GUESSES = DRIFT_GUESSES + OUTLOOK_SEASONS * SEASON_GUESSES,
    KEPT_MISSES = 64
};

/* All that is fixed for one readout. */
typedef struct {
    size_t season_count, periods[OUTLOOK_SEASONS];
    size_t history; /* values that a ring holds */
    double running_rows;
    double step;                    /* seconds; 0 without a clock */
    size_t known_count, past_count; /* channels, but for the targets' own */
} OutlookPlan;

/* A series is these doubles, all zero at first; then its ring; then its profiles, season by season.
 */
enum {
    SERIES_ROWS = RUNNING_SIZE, /* since its first value */
    SERIES_SMOOTH,
    SERIES_USUAL_MISS = SERIES_SMOOTH + SMOOTHINGS,
    SERIES_SURPRISE = SERIES_USUAL_MISS + OUTLOOK_SEASONS * PROFILES,
    SERIES_DRIFT = SERIES_SURPRISE + OUTLOOK_SEASONS * SURPRISES, /* over the shortest season */
    GUESS_ERROR,
    GUESS_SHARE = GUESS_ERROR + MOST_GUESSES,
    BLEND_ERROR = GUESS_SHARE + MOST_GUESSES,
    BLEND_SLOW_ERROR,
    BLEND_SURPRISE,
    BLEND_MISSES = BLEND_SURPRISE + SURPRISES, /* a ring */
    SERIES_RING = BLEND_MISSES + KEPT_MISSES
};

/* After a season's profiles comes its correction: what they miss, by the season before's phase. */
INLINE size_t series_profile_at(const OutlookPlan *plan, size_t season, size_t profile)
{
    size_t at = SERIES_RING + plan->history;
    for (size_t i = 0; i < season; i++)
        at += PROFILES * plan->periods[i] + (i > 0 ? plan->periods[i - 1] : 0);
    return season < plan->season_count ? at + profile * plan->periods[season] : at;
}

INLINE size_t series_size(const OutlookPlan *plan)
{
    return series_profile_at(plan, plan->season_count, 0);
}

INLINE size_t series_rows(const double *series)
{
    return (size_t)series[SERIES_ROWS];
}

/* `back` rows before the newest value, or the oldest that there is. */
INLINE double series_back(const OutlookPlan *plan, const double *series, size_t back)
{
    size_t rows = series_rows(series), held = rows < plan->history ? rows : plan->history;
    return held > 0
               ? series[SERIES_RING + (rows - 1 - (back < held ? back : held - 1)) % plan->history]
               : 0;
}

INLINE double series_cycle_ago(const OutlookPlan *plan, const double *series, size_t period,
                               size_t ahead)
{
    return series_back(plan, series, period - 1 - (ahead + period - 1) % period);
}

/* The latest value at the phase that comes `ahead` rows after the newest. */
INLINE double series_last_time(const OutlookPlan *plan, const double *series, size_t season,
                               size_t ahead)
{
    while (season > 0 && series_rows(series) < plan->periods[season])
        season--;
    return series_cycle_ago(plan, series, plan->periods[season], ahead);
}

/* A profile at that phase. Until it has one whole period, a shorter season stands in. */
INLINE double series_usual(const OutlookPlan *plan, const double *series, size_t season,
                           size_t profile, size_t ahead)
{
    size_t rows = series_rows(series);
    while (season > 0 && rows < plan->periods[season])
        season--;
    if (rows < plan->periods[season])
        return series[RUNNING_LEVEL];
    return series[series_profile_at(plan, season, profile) +
                  (rows - 1 + ahead) % plan->periods[season]];
}

INLINE size_t series_correction_at(const OutlookPlan *plan, const double *series, size_t season,
                                   size_t ahead)
{
    return series_profile_at(plan, season, PROFILES) +
           (series_rows(series) + ahead - 1) % plan->periods[season - 1];
}

/* As if all its values had been larger by `shift`. The level has moved already. */
INLINE void series_shift(const OutlookPlan *plan, double *series, double shift)
{
    for (size_t i = 0; i < SMOOTHINGS; i++)
        series[SERIES_SMOOTH + i] += shift;
    for (size_t i = 0; i < plan->history; i++)
        series[SERIES_RING + i] += shift;
    for (size_t season = 0; season < plan->season_count; season++)
        for (size_t i = 0; i < PROFILES * plan->periods[season]; i++)
            series[series_profile_at(plan, season, 0) + i] += shift;
}

INLINE void surprises_add(double *means, double surprise)
{
    for (size_t i = 0; i < SURPRISES; i++)
        means[i] += (surprise - means[i]) / (4 << 2 * i);
}

/* Clipped steps keep an odd day out of a profile. */
INLINE void series_learn(const OutlookPlan *plan, double *series, size_t season, double value,
                         bool real)
{
    size_t period = plan->periods[season], rows = series_rows(series), turns = rows / period + 1;
    surprises_add(series + SERIES_SURPRISE + season * SURPRISES,
                  real && rows > 0 ? value - series_usual(plan, series, season, 0, 1) : 0);
    for (size_t i = 0; i < PROFILES; i++) {
        double *mean = series + series_profile_at(plan, season, i) + rows % period;
        double *usual = series + SERIES_USUAL_MISS + season * PROFILES + i;
        double memory = 4 << 2 * i, miss = value - *mean;
        if (turns == 1) {
            *mean = value;
        } else if (real) {
            *usual = mean_after(*usual, absolute(miss), (double)(rows - period + 1),
                                multiply_doubles(4, (double)period));
            double limit = multiply_doubles(2, *usual);
            *mean = mean_after(*mean, *mean + clipped(miss, limit), (double)turns, memory);
            if (season > 0 && i == PROFILES - 1) {
                double *correction = series + series_correction_at(plan, series, season, 1);
                *correction += clipped(miss - *correction, limit) / 4;
            }
        }
    }
}

#endif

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
    SURPRISES = 3   /* what a profile missed, over 4, 16 and 64 rows */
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
    SERIES_MEAN,
    SERIES_SMOOTH,
    SERIES_USUAL_MISS = SERIES_SMOOTH + SMOOTHINGS,
    SERIES_SURPRISE = SERIES_USUAL_MISS + OUTLOOK_SEASONS * PROFILES,
    SERIES_RING = SERIES_SURPRISE + OUTLOOK_SEASONS * SURPRISES
};

INLINE size_t series_profile_at(const OutlookPlan *plan, size_t season, size_t profile)
{
    size_t at = SERIES_RING + plan->history;
    for (size_t i = 0; i < season; i++)
        at += PROFILES * plan->periods[i];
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
    return rows > 0
               ? series[SERIES_RING + (rows - 1 - (back < held ? back : held - 1)) % plan->history]
               : 0;
}

/* The latest value at the phase that comes `ahead` rows after the newest. */
INLINE double series_last_time(const OutlookPlan *plan, const double *series, size_t season,
                               size_t ahead)
{
    while (season > 0 && series_rows(series) < plan->periods[season])
        season--;
    size_t period = plan->periods[season];
    return series_back(plan, series, (period - ahead % period) % period);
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

/* Clipped steps keep an odd day out of a profile. */
INLINE void series_learn(const OutlookPlan *plan, double *series, size_t season, double value,
                         bool real)
{
    size_t period = plan->periods[season], rows = series_rows(series), turns = rows / period + 1;
    double surprise = real ? value - series_usual(plan, series, season, 0, 1) : 0;
    for (size_t i = 0; i < SURPRISES; i++) {
        double *mean = series + SERIES_SURPRISE + season * SURPRISES + i;
        *mean += (surprise - *mean) / (4 << 2 * i);
    }
    for (size_t i = 0; i < PROFILES; i++) {
        double *mean = series + series_profile_at(plan, season, i) + rows % period;
        double *usual = series + SERIES_USUAL_MISS + season * PROFILES + i;
        double memory = 4 << 2 * i, miss = value - *mean;
        if (turns == 1) {
            *mean = value;
        } else if (real) {
            *usual = mean_after(*usual, absolute(miss), (double)(rows - period + 1),
                                multiply_doubles(memory, (double)period));
            *mean =
                mean_after(*mean, *mean + clipped(miss, *usual + *usual), (double)turns, memory);
        }
    }
}

/* A missing or wild value goes on as the shortest season would, and teaches nothing. */
INLINE void series_add(const OutlookPlan *plan, double *series, double value)
{
    bool real = value == value && running_believes(series, value, plan->running_rows);
    if (!real && series_rows(series) == 0)
        return;
    if (!real)
        value = series_back(plan, series, 0);
    if (!real && plan->season_count > 0)
        value += series_usual(plan, series, 0, 0, 1) - series_usual(plan, series, 0, 0, 0);
    if (real) {
        running_add(series, value, plan->running_rows);
        series[SERIES_MEAN] = mean_after(series[SERIES_MEAN], value, series[RUNNING_COUNT],
                                         multiply_doubles(200, plan->running_rows));
    }
    for (size_t season = plan->season_count; season-- > 0;)
        series_learn(plan, series, season, value, real);
    series[SERIES_RING + series_rows(series) % plan->history] = value;
    series[SERIES_ROWS] += 1;
    for (size_t i = 0; i < SMOOTHINGS; i++)
        series[SERIES_SMOOTH + i] =
            mean_after(series[SERIES_SMOOTH + i], value, series[SERIES_ROWS], 2 << i);
}

#endif

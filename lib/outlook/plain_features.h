/* The outlook's features: what is known at the origin, and what is expected of the row that is due.
 */
#ifndef ESN_OUTLOOK_PLAIN_FEATURES_H
#define ESN_OUTLOOK_PLAIN_FEATURES_H

#include "outlook/plain_series.h"
#include "reservoir/plain_angle.h"

enum {
    RECENT_LAGS = 8,
    DUE_LAGS = 24, /* counted back from the due row, so that one weight serves a whole band */
    KNOWN_LAGS = 8,
    PAST_SMOOTHINGS = 4 /* over 1, 4, 16 and 64 rows */
};

/* No glitch or jump makes a feature larger. */
#define LARGEST_FEATURE 20

/* One target at one origin. Its forecast is `anchor` plus `unit` times what a band gives. */
typedef struct {
    const OutlookPlan *plan;
    const double *series; /* the target's, or NULL if it is no input */
    const double *others; /* the outlook's shared state */
    const double *path;   /* [row][known channel], from the next row on */
    double centre, unit, anchor;
    double weight; /* that unit, in the key's long-run spread */
} Origin;

/* The shared state: the local time, each past channel's means, and each known channel's series. */
enum { OUTLOOK_CLOCK, OUTLOOK_PAST };

INLINE size_t known_series_at(const OutlookPlan *plan, size_t known)
{
    return OUTLOOK_PAST + plan->past_count * PAST_SMOOTHINGS + known * series_size(plan);
}

/* `channels` has the known ones, then the past ones. A local time of NaN is one step on. */
INLINE void outlook_add(const OutlookPlan *plan, double *others, const double *channels,
                        double local_time)
{
    others[OUTLOOK_CLOCK] =
        local_time == local_time ? local_time : others[OUTLOOK_CLOCK] + plan->step;
    for (size_t i = 0; i < plan->known_count; i++)
        series_add(plan, others + known_series_at(plan, i), channels[i]);
    for (size_t i = 0; i < plan->past_count * PAST_SMOOTHINGS; i++)
        others[OUTLOOK_PAST + i] +=
            (channels[plan->known_count + i / PAST_SMOOTHINGS] - others[OUTLOOK_PAST + i]) /
            (1 << 2 * (i % PAST_SMOOTHINGS));
}

/* With `runs`, the unit and centre are the key's own. Otherwise they stay as the caller set them.
 */
INLINE void origin_settle(Origin *origin, bool runs)
{
    const double *series = origin->series;
    origin->weight = 1;
    origin->anchor =
        series && series_rows(series) > 0 ? series_back(origin->plan, series, 0) : origin->centre;
    if (!series || !runs)
        return;
    origin->centre = series[RUNNING_LEVEL];
    origin->unit = running_unit(series, series[RUNNING_SPREAD]);
    origin->weight = clipped(origin->unit / running_unit(series, series[RUNNING_SLOW_SPREAD]), 8);
}

INLINE double origin_scaled(const Origin *origin, double value)
{
    return origin->series ? clipped((value - origin->centre) / origin->unit, LARGEST_FEATURE) : 0;
}

INLINE double origin_lag(const Origin *origin, size_t back)
{
    return origin->series ? origin_scaled(origin, series_back(origin->plan, origin->series, back))
                          : 0;
}

INLINE double origin_state(const Origin *origin, size_t index)
{
    return origin->series ? origin->series[index] : 0;
}

/* A known channel `ahead` rows after the origin, less `back`. */
INLINE double origin_known(const Origin *origin, size_t known, size_t ahead, size_t back)
{
    const OutlookPlan *plan = origin->plan;
    if (ahead > back)
        return origin->path[(ahead - back - 1) * plan->known_count + known];
    return series_back(plan, origin->others + known_series_at(plan, known), back - ahead);
}

/* What the same time in the last short season, or else the last value, would forecast. */
INLINE double origin_naive(const Origin *origin, size_t horizon)
{
    return origin->series && origin->plan->season_count > 0
               ? series_last_time(origin->plan, origin->series, 0, horizon)
               : origin->anchor;
}

INLINE size_t origin_width(const OutlookPlan *plan)
{
    return RECENT_LAGS + SMOOTHINGS + 2 + plan->season_count * (SURPRISES + PROFILES + 1) +
           (plan->past_count + plan->known_count) * PAST_SMOOTHINGS;
}

/* Each of these functions gives the end of what it wrote. */
INLINE double *origin_features(const Origin *origin, double *out)
{
    const OutlookPlan *plan = origin->plan;
    const double *series = origin->series;
    for (size_t i = 0; i < RECENT_LAGS; i++)
        *out++ = origin_lag(origin, i);
    for (size_t i = 0; i < SMOOTHINGS; i++)
        *out++ = origin_scaled(origin, origin_state(origin, SERIES_SMOOTH + i));
    *out++ = origin_scaled(origin, origin_state(origin, SERIES_MEAN));
    *out++ = (origin->weight - 1) / (origin->weight + 1);
    for (size_t season = 0; season < plan->season_count; season++) {
        for (size_t i = 0; i < SURPRISES; i++)
            *out++ = origin_scaled(
                origin,
                origin->centre + origin_state(origin, SERIES_SURPRISE + season * SURPRISES + i));
        for (size_t i = 0; i < PROFILES; i++)
            *out++ = series ? origin_scaled(origin, series_usual(plan, series, season, i, 0)) : 0;
        *out++ = origin_lag(origin, plan->periods[season]);
    }
    for (size_t i = 0; i < plan->past_count * PAST_SMOOTHINGS; i++)
        *(volatile double *)out++ = origin->others[OUTLOOK_PAST + i];
    for (size_t i = 0; i < plan->known_count; i++) {
        const double *known = origin->others + known_series_at(plan, i);
        *out++ = series_back(plan, known, 0);
        for (size_t k = 1; k < PAST_SMOOTHINGS; k++)
            *out++ = known[SERIES_SMOOTH + 2 * k - 1];
    }
    return out;
}

/* Of the day for rows that come more often, and otherwise of the year. */
INLINE double calendar_degrees(const OutlookPlan *plan, double local_time)
{
    return local_time / (plan->step < 86400 ? 240 : 87658.2);
}

/* Monday is 0. */
INLINE int calendar_weekday(double local_time)
{
    return (int)(angle_from(0, (local_time + 3 * 86400) / 1680) / (360.0 / 7) + 1e-7) % 7;
}

INLINE size_t calendar_width(const OutlookPlan *plan)
{
    return plan->step > 0 ? 6 + 7 : 0;
}

INLINE double *calendar_features(const OutlookPlan *plan, double local_time, double *out)
{
    if (plan->step == 0)
        return out;
    double sine = angle_sine(calendar_degrees(plan, local_time)),
           cosine = angle_cosine(calendar_degrees(plan, local_time));
    *out++ = multiply_doubles(1.4, sine);
    *out++ = multiply_doubles(1.4, cosine);
    for (int i = 0; i < 2; i++, out += 2) {
        out[0] = multiply_doubles(out[-2], cosine) + multiply_doubles(out[-1], sine);
        out[1] = multiply_doubles(out[-1], cosine) - multiply_doubles(out[-2], sine);
    }
    for (int day = 0, today = calendar_weekday(local_time); day < 7; day++)
        *out++ = day == today ? 2 : 0;
    return out;
}

INLINE double calendar_weekend(const OutlookPlan *plan, double local_time)
{
    return plan->step == 0 ? 0 : calendar_weekday(local_time) > 4 ? 1.4 : -0.6;
}

INLINE size_t due_width(const OutlookPlan *plan)
{
    return plan->season_count * (PROFILES + 3) + plan->known_count * (3 + 2 * plan->season_count) +
           calendar_width(plan) + DUE_LAGS;
}

/* `furthest` is the band's. due_mixed relies on this order. */
INLINE double *due_features(const Origin *origin, size_t horizon, size_t furthest, double *out)
{
    const OutlookPlan *plan = origin->plan;
    const double *series = origin->series;
    for (size_t season = 0; season < plan->season_count; season++) {
        size_t before = horizon + plan->periods[season] - 1;
        *out++ =
            series ? origin_scaled(origin, series_last_time(plan, series, season, horizon)) : 0;
        for (size_t i = 0; i < PROFILES; i++)
            *out++ =
                series ? origin_scaled(origin, series_usual(plan, series, season, i, horizon)) : 0;
        *out++ = series
                     ? origin_scaled(origin, (series_last_time(plan, series, season, before) +
                                              series_last_time(plan, series, season, horizon + 1)) /
                                                 2)
                     : 0;
        *out++ = series
                     ? origin_scaled(origin, (series_usual(plan, series, season, 0, before) +
                                              series_usual(plan, series, season, 0, horizon + 1)) /
                                                 2)
                     : 0;
    }
    for (size_t i = 0; i < plan->known_count; i++) {
        const double *known = origin->others + known_series_at(plan, i);
        double sum = 0;
        for (size_t back = 0; back < KNOWN_LAGS; back++)
            sum += origin_known(origin, i, horizon, back);
        *out++ = origin_known(origin, i, horizon, 0);
        *out++ = sum / KNOWN_LAGS;
        *out++ = origin_known(origin, i, horizon, 1);
        for (size_t season = 0; season < plan->season_count; season++) {
            *out++ = series_last_time(plan, known, season, horizon);
            *out++ = series_usual(plan, known, season, 0, horizon);
        }
    }
    out = calendar_features(
        plan, origin->others[OUTLOOK_CLOCK] + multiply_doubles((double)horizon, plan->step), out);
    for (size_t i = 0; i < DUE_LAGS; i++)
        *out++ = origin_lag(origin, furthest - horizon + i);
    return out;
}

INLINE size_t mixed_width(const OutlookPlan *plan)
{
    return 3 + 2 * plan->season_count + 2 * plan->known_count + plan->past_count +
           (plan->step > 0 ? 4 : 0);
}

/* What the mixers see. `due` is what due_features wrote. */
INLINE double *due_mixed(const Origin *origin, size_t horizon, const double *due, double *out)
{
    const OutlookPlan *plan = origin->plan;
    *out++ = origin_lag(origin, 0);
    *out++ = origin_scaled(origin, origin_state(origin, SERIES_SMOOTH + 3));
    *out++ = multiply_doubles(3, (origin->weight - 1) / (origin->weight + 1));
    for (size_t season = 0; season < plan->season_count; season++, due += PROFILES + 3) {
        *out++ = due[0];
        *out++ = due[1];
    }
    for (size_t i = 0; i < plan->known_count; i++, due += 3 + 2 * plan->season_count) {
        *out++ = due[0];
        *out++ = due[1];
    }
    for (size_t i = 0; i < plan->past_count; i++)
        *out++ = origin->others[OUTLOOK_PAST + i * PAST_SMOOTHINGS];
    if (plan->step > 0) {
        double now = origin->others[OUTLOOK_CLOCK];
        *out++ = due[0];
        *out++ = due[1];
        *out++ = calendar_weekend(plan, now + multiply_doubles((double)horizon, plan->step));
        *out++ = calendar_weekend(plan, now);
    }
    return out;
}

#endif

/* The outlook's features: what is known at the origin, and what is expected of the row that is due.
 */
#ifndef ESN_OUTLOOK_PLAIN_FEATURES_H
#define ESN_OUTLOOK_PLAIN_FEATURES_H

#include "outlook/plain_blend.h"
#include "reservoir/plain_angle.h"

enum {
    RECENT_LAGS = 4,
    DUE_LAGS = 24, /* counted back from the due row, so that one weight serves a whole band */
    KNOWN_LAGS = 8,
    QUICK_SMOOTHINGS = 5,
    PAST_SMOOTHINGS = 4 /* over 1, 4, 16 and 64 rows */
};

/* No glitch or jump makes a feature larger. */
#define LARGEST_FEATURE 20

/* For what has a long memory: a series that wanders takes it far beyond all that training met. */
#define LARGEST_SLOW_FEATURE 1.5

/* The features that matter most are enlarged, so that the penalty spares them. */
#define LEAD_GAIN 4

/* One target at one origin. Its forecast is `anchor` plus `unit` times what a band gives. */
typedef struct {
    const OutlookPlan *plan;
    const double *series; /* the target's, or NULL if it is no input */
    const double *others; /* the outlook's shared state */
    const double *path;   /* [row][known channel], from the next row on */
    double centre, unit, last;
    double weight;        /* that unit, in the key's long-run error */
    double blend, anchor; /* of the horizon that due_features last took */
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
    origin->last =
        series && series_rows(series) > 0 ? series_back(origin->plan, series, 0) : origin->centre;
    if (!series || !runs)
        return;
    double spread = running_unit(series, series[RUNNING_SPREAD]),
           slow = running_unit(series, series[RUNNING_SLOW_SPREAD]);
    origin->centre = series[RUNNING_LEVEL];
    origin->unit = multiply_doubles(0.4, spread) + series[BLEND_ERROR];
    origin->weight =
        clipped(origin->unit / (slow / 32 + multiply_doubles(2, series[BLEND_SLOW_ERROR])), 8);
}

INLINE double origin_change(const Origin *origin, double change)
{
    return origin->series ? clipped(change / origin->unit, LARGEST_FEATURE) : 0;
}

INLINE double origin_slow_change(const Origin *origin, double change)
{
    return origin->series ? clipped(change / origin->unit, LARGEST_SLOW_FEATURE) : 0;
}

INLINE double origin_scaled(const Origin *origin, double value)
{
    return origin_change(origin, value - origin->centre);
}

INLINE double origin_miss(const Origin *origin, size_t back)
{
    return origin->series ? origin_change(origin, blend_miss(origin->series, back)) : 0;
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
               : origin->last;
}

INLINE size_t origin_width(const OutlookPlan *plan)
{
    return RECENT_LAGS + SMOOTHINGS + 1 + SURPRISES + plan->known_count * SURPRISES +
           plan->season_count * (SURPRISES + PROFILES + 1) +
           (plan->past_count + plan->known_count) * PAST_SMOOTHINGS;
}

/* Each of these functions gives the end of what it wrote. */
INLINE double *origin_features(const Origin *origin, double *out)
{
    const OutlookPlan *plan = origin->plan;
    const double *series = origin->series;
    for (size_t i = 0; i < RECENT_LAGS; i++)
        *out++ = origin_lag(origin, i);
    for (size_t i = 0; i < SMOOTHINGS; i++) {
        double away = origin_state(origin, SERIES_SMOOTH + i) - origin->centre;
        *out++ =
            i < QUICK_SMOOTHINGS ? origin_change(origin, away) : origin_slow_change(origin, away);
    }
    *out++ = multiply_doubles(LEAD_GAIN, origin_miss(origin, 0));
    for (size_t i = 0; i < SURPRISES; i++)
        *out++ = origin_change(origin, origin_state(origin, BLEND_SURPRISE + i));
    for (size_t season = 0; season < plan->season_count; season++) {
        for (size_t i = 0; i < SURPRISES; i++)
            *out++ = origin_slow_change(
                origin, origin_state(origin, SERIES_SURPRISE + season * SURPRISES + i));
        for (size_t i = 0; i < PROFILES; i++)
            *out++ = series ? origin_slow_change(origin, series_usual(plan, series, season, i, 0) -
                                                             origin->last)
                            : 0;
        *out++ = series
                     ? origin_slow_change(origin, series_back(plan, series, plan->periods[season]) -
                                                      origin->last)
                     : 0;
    }
    for (size_t i = 0; i < plan->past_count * PAST_SMOOTHINGS; i++)
        *(volatile double *)out++ = origin->others[OUTLOOK_PAST + i];
    for (size_t i = 0; i < plan->known_count; i++) {
        const double *known = origin->others + known_series_at(plan, i);
        *out++ = series_back(plan, known, 0);
        for (size_t k = 1; k < PAST_SMOOTHINGS; k++)
            *out++ = known[SERIES_SMOOTH + 2 * k - 1];
        for (size_t k = 0; k < SURPRISES; k++)
            *out++ = known[BLEND_SURPRISE + k];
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
    return 1 + guess_count(plan) + plan->known_count * (3 + 2 * plan->season_count) +
           calendar_width(plan) + DUE_LAGS;
}

/* The anchor is the blend, and a share of its last miss that fades with distance. */
INLINE double *blend_features(Origin *origin, size_t horizon, size_t furthest, double *out)
{
    const OutlookPlan *plan = origin->plan;
    const double *series = origin->series;
    double level = origin_state(origin, RUNNING_LEVEL), away = 0, *guesses = out + 1;
    for (size_t i = 0; i < guess_count(plan); i++) {
        guesses[i] = series ? series_guess(plan, series, i, horizon) : 0;
        away += multiply_doubles(origin_state(origin, GUESS_SHARE + i), guesses[i] - level);
    }
    origin->blend = origin->anchor = origin->last;
    if (series && series_rows(series) > 0 && plan->season_count > 0) {
        origin->blend = level + away;
        origin->anchor = origin->blend +
                         blend_miss(series, 0) / (1 + (double)(4 * furthest) / plan->running_rows);
    }
    *out = multiply_doubles(LEAD_GAIN, origin_scaled(origin, origin->blend));
    for (size_t i = 0; i < guess_count(plan); i++)
        guesses[i] = origin_slow_change(origin, guesses[i] - origin->blend);
    return guesses + guess_count(plan);
}

/* Sets the anchor too. `furthest` is the band's. due_mixed relies on this order. */
INLINE double *due_features(Origin *origin, size_t horizon, size_t furthest, double *out)
{
    const OutlookPlan *plan = origin->plan;
    out = blend_features(origin, horizon, furthest, out);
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
        *out++ = origin_miss(origin, furthest - horizon + i);
    return out;
}

INLINE size_t mixed_width(const OutlookPlan *plan)
{
    return 3 + 2 * plan->season_count + 3 * plan->known_count + plan->past_count +
           (plan->step > 0 ? 4 : 0);
}

/* What the mixers see. `due` is what due_features wrote. */
INLINE double *due_mixed(const Origin *origin, size_t horizon, const double *due, double *out)
{
    const OutlookPlan *plan = origin->plan;
    double blend = origin_scaled(origin, origin->blend);
    *out++ = origin_lag(origin, 0);
    *out++ = origin_scaled(origin, origin_state(origin, SERIES_SMOOTH + 3));
    *out++ = blend;
    const double *guesses = due + 1 + DRIFT_GUESSES;
    for (size_t season = 0; season < plan->season_count; season++, guesses += SEASON_GUESSES) {
        *out++ = blend + guesses[0];
        *out++ = blend + guesses[1];
    }
    due += 1 + guess_count(plan);
    for (size_t i = 0; i < plan->known_count; i++, due += 3 + 2 * plan->season_count) {
        *out++ = due[0];
        *out++ = due[1];
        *out++ = due[plan->season_count > 0 ? 4 : 2]; /* its usual value, if it has one */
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

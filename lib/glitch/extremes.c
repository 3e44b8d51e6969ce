#include "glitch/extremes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "num/error_code.h"

/* A value that is no error code must lie this many times further out than any other reading. */
#define ABSURD_FACTOR 50
#define MOST_GLITCH_SHARE 0.25

static void add_to(Moments *moments, const Extreme *extreme)
{
    double value = extreme->value;
    moments_merge(moments, &(Moments){extreme->count, value, 0, value, value});
}

void extremes_add(Extremes *extremes, double value, TextPlace place)
{
    Extreme *at = extremes->at;
    double before = extremes->count > 0 ? extremes->latest : NAN;
    extremes->latest = value;
    if (extremes->count == 2 * (size_t)EXTREMES_A_SIDE && value > at[EXTREMES_A_SIDE - 1].value &&
        value < at[EXTREMES_A_SIDE].value) {
        moments_add(&extremes->middle, value);
        return;
    }
    size_t i = 0;
    while (i < extremes->count && at[i].value < value)
        i++;
    if (i == extremes->count || at[i].value != value) {
        memmove(at + i + 1, at + i, (extremes->count++ - i) * sizeof *at);
        at[i] = (Extreme){value, 0, place, {NAN, NAN}};
    }
    at[i].count++;
    at[i].before = (Range){fmin(at[i].before.low, before), fmax(at[i].before.high, before)};
    if (extremes->count > 2 * (size_t)EXTREMES_A_SIDE) {
        add_to(&extremes->middle, &at[EXTREMES_A_SIDE]);
        memmove(at + EXTREMES_A_SIDE, at + EXTREMES_A_SIDE + 1, EXTREMES_A_SIDE * sizeof *at);
        extremes->count--;
    }
}

/* An error code may be written for many rows on end, but any other glitch comes alone. */
static bool is_glitch(const Extreme *extreme, Range others)
{
    bool above = extreme->value > others.high;
    double gap = above ? extreme->value - others.high : others.low - extreme->value;
    if (looks_like_error_code(extreme->value))
        return gap > others.high - others.low;
    bool lasted = above ? extreme->before.high > others.high : extreme->before.low < others.low;
    return !lasted && gap > ABSURD_FACTOR * (fmax(others.high, 0) - fmin(others.low, 0));
}

/* Are all the extremes glitches, but for those from `first` to `last`? */
static bool are_glitches(const Extremes *extremes, size_t first, size_t last)
{
    const Extreme *at = extremes->at;
    double glitches = 0, all = (double)extremes->middle.count;
    for (size_t i = 0; i < extremes->count; i++) {
        bool outside = i < first || i > last;
        if (outside && !is_glitch(&at[i], (Range){at[first].value, at[last].value}))
            return false;
        glitches += outside ? (double)at[i].count : 0;
        all += (double)at[i].count;
    }
    return glitches <= MOST_GLITCH_SHARE * all;
}

static void report(const Extreme *glitch, const char *column, Range others,
                   const Reporter *reporter)
{
    report_warning(reporter,
                   "%s:%" PRIu64 ": column %s: %.10g (in %" PRIu64 " row%s) is a glitch beside "
                   "values from %g to %g, so it counts as missing; say so with --na, or keep it "
                   "with --keep-glitches",
                   glitch->first.name, glitch->first.line, QUOTED(column), glitch->value,
                   glitch->count, glitch->count > 1 ? "s" : "", others.low, others.high);
}

/* Loggers also make up their own markers, such as -200. That is not beyond doubt, so it is kept. */
static void suggest_marker(const Extremes *extremes, const char *column, const Reporter *reporter)
{
    if (extremes->count <= EXTREMES_A_SIDE)
        return;
    const Extreme *least = extremes->at;
    Range others = {least[1].value, least[extremes->count - 1].value};
    if (least->count > 1 && least->value < 0 && least->value == floor(least->value) &&
        others.low - least->value > others.high - others.low)
        report_warning(reporter,
                       "%s:%" PRIu64 ": column %s: %.10g (in %" PRIu64 " rows) lies far from the "
                       "other values, from %g to %g; if it marks a missing one, give it to --na",
                       least->first.name, least->first.line, QUOTED(column), least->value,
                       least->count, others.low, others.high);
}

bool extremes_find_glitches(const Extremes *extremes, const char *column, const Reporter *reporter,
                            Moments *others, Range *believed)
{
    const Extreme *at = extremes->at;
    size_t count = extremes->count, low = 0, high = 0;
    for (size_t below = 0; below < EXTREMES_A_SIDE; below++) {
        for (size_t above = 0; above < EXTREMES_A_SIDE && below + above + 1 < count; above++) {
            if (below + above > low + high && are_glitches(extremes, below, count - 1 - above)) {
                low = below;
                high = above;
            }
        }
    }
    if (low == 0)
        suggest_marker(extremes, column, reporter);
    if (low + high == 0)
        return false;
    Range range = {at[low].value, at[count - 1 - high].value};
    *others = extremes->middle;
    for (size_t i = 0; i < count; i++) {
        if (i >= low && i < count - high)
            add_to(others, &at[i]);
        else
            report(&at[i], column, range, reporter);
    }
    *believed = (Range){low > 0 ? range.low / 2 + at[low - 1].value / 2 : -INFINITY,
                        high > 0 ? range.high / 2 + at[count - high].value / 2 : INFINITY};
    return true;
}

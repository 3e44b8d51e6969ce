#include "fit/alignment.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "fit/bands.h"

/* The origin must be this many times as far from a blank as the value that stands in for it. */
enum { NEARNESS = 4 };

static double value_at(TargetRows rows, size_t row, size_t target)
{
    return rows.first[row % rows.count * (rows.stride_bytes / sizeof(double)) + target];
}

/* On the line between the near values on both sides, or else the one that there is, or NaN. */
static double fill_in(const Goal *goal, TargetRows rows, size_t origin, size_t horizon,
                      size_t target)
{
    size_t blank = origin + horizon, near = horizon / NEARNESS, back = 0, on = 0;
    double before = NAN, after = NAN;
    while (!isfinite(before) && back < near)
        before = value_at(rows, blank - ++back, target);
    while (!isfinite(after) && on < min_size(near, goal_reach(goal) - horizon))
        after = value_at(rows, blank + ++on, target);
    if (!isfinite(before) || !isfinite(after))
        return isfinite(before) ? before : after;
    return before +
           target_miss(&goal->targets[target], after, before) * (double)back / (double)(back + on);
}

static Alignment fill_blanks(const Goal *goal, TargetRows rows, size_t origin, double *wanted)
{
    Bands bands = goal_bands(goal);
    for (size_t i = 0; i < goal_output_count(goal); i++) {
        size_t index = i % goal->horizon_count;
        if (!isfinite(wanted[i]) && bands.at[band_of(&bands, index)].count > 1)
            wanted[i] = fill_in(goal, rows, origin, goal->horizons[index], i / goal->horizon_count);
        if (!isfinite(wanted[i]))
            return ALIGNED_NOT;
    }
    return ALIGNED_FILLED;
}

Alignment goal_align(const Goal *goal, TargetRows rows, size_t origin, double *wanted)
{
    bool whole = true;
    for (size_t target = 0, i = 0; target < goal->target_count; target++) {
        for (size_t h = 0; h < goal->horizon_count; h++, i++) {
            wanted[i] = value_at(rows, origin + goal->horizons[h], target);
            whole &= isfinite(wanted[i]) != 0;
        }
    }
    return whole ? ALIGNED_WHOLE : fill_blanks(goal, rows, origin, wanted);
}

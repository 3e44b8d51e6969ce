#include "resample/aggregate.h"

#include <math.h>
#include <stddef.h>

#include "reservoir/plain_angle.h"

/* Directions whose mean vector is shorter than this cancel out, but for rounding. */
#define LEAST_RESULTANT 1e-12

const char *const how_names[] = {"mean",  "last",  "min",      "max",   "sum",
                                 "count", "level", "increase", "angle", NULL};

void aggregate_reset(Aggregate *aggregate)
{
    *aggregate = (Aggregate){.time = NEVER, .newest = NAN, .held = NAN};
}

/* Kahan's summation. */
static void add_to_sum(Aggregate *aggregate, double value)
{
    double corrected = value - aggregate->second;
    double total = aggregate->total + corrected;
    aggregate->second = total - aggregate->total - corrected;
    aggregate->total = total;
}

static void extend_level(Aggregate *aggregate, StepSpan step, int64_t until)
{
    if (isnan(aggregate->newest))
        return;
    if (aggregate->second == 0)
        aggregate->reference = aggregate->newest;
    double duration =
        (double)(until - (aggregate->time > step.start ? aggregate->time : step.start));
    aggregate->total += (aggregate->newest - aggregate->reference) * duration;
    aggregate->second += duration;
}

ValueRemark aggregate_add(Aggregate *aggregate, How how, StepSpan step, int64_t time, double value)
{
    bool in_order = time >= aggregate->time, counts = true;
    if (!in_order && (how == HOW_LEVEL || how == HOW_INCREASE))
        return VALUE_DISORDERED;
    bool tied = time == aggregate->time && islessgreater(value, aggregate->newest) &&
                how != HOW_SUM && how != HOW_COUNT;
    bool restarted = how == HOW_INCREASE && value < aggregate->newest;
    switch (how) {
    case HOW_MEAN:
    case HOW_SUM:
        add_to_sum(aggregate, value);
        break;
    case HOW_MIN:
    case HOW_MAX:
        if (aggregate->count == 0 ||
            (how == HOW_MIN ? value < aggregate->total : value > aggregate->total))
            aggregate->total = value;
        break;
    case HOW_LEVEL:
        extend_level(aggregate, step, time);
        break;
    case HOW_INCREASE:
        counts = !isnan(aggregate->newest);
        if (counts)
            add_to_sum(aggregate, restarted ? value : value - aggregate->newest);
        break;
    case HOW_ANGLE:
        aggregate->total += angle_sine(value);
        aggregate->second += angle_cosine(value);
        break;
    case HOW_LAST:
    case HOW_COUNT:
        break;
    }
    aggregate->count += counts;
    if (time > aggregate->time) {
        aggregate->time = time;
        aggregate->ties = 0;
        aggregate->first_tie = value;
    }
    if (in_order) {
        aggregate->newest = value;
        aggregate->ties++;
    }
    return tied ? VALUE_TIED : restarted ? VALUE_RESTARTED : VALUE_ORDINARY;
}

static double mean_direction(const Aggregate *aggregate)
{
    if (aggregate->count == 1)
        return aggregate->newest >= 0 && aggregate->newest < 360 ? aggregate->newest
                                                                 : angle_from(0, aggregate->newest);
    if (fabs(aggregate->total) + fabs(aggregate->second) <
        LEAST_RESULTANT * (double)aggregate->count)
        return NAN;
    return angle_from(0, angle_of(aggregate->total, aggregate->second));
}

static double cell_of(const Aggregate *aggregate, How how)
{
    if (how == HOW_COUNT)
        return (double)aggregate->count;
    if (how == HOW_LEVEL)
        return aggregate->second > 0 ? aggregate->reference + aggregate->total / aggregate->second
                                     : NAN;
    if (aggregate->count == 0)
        return how == HOW_SUM || how == HOW_INCREASE ? NAN : aggregate->held;
    return how == HOW_MEAN    ? aggregate->total / (double)aggregate->count
           : how == HOW_LAST  ? aggregate->newest
           : how == HOW_ANGLE ? mean_direction(aggregate)
                              : aggregate->total;
}

double aggregate_close(Aggregate *aggregate, How how, StepSpan step, int64_t hold)
{
    aggregate->idle = aggregate->count > 0 ? 0 : aggregate->idle + 1;
    bool expired = hold < 0 ? how != HOW_LEVEL : aggregate->idle > (uint64_t)hold;
    if (expired)
        aggregate->held = NAN;
    if (how == HOW_LEVEL && expired)
        aggregate->newest = NAN;
    if (how == HOW_LEVEL)
        extend_level(aggregate, step, step.end);
    aggregate->held = cell_of(aggregate, how);
    aggregate->count = 0;
    aggregate->total = aggregate->second = 0;
    return aggregate->held;
}

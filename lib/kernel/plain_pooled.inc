/* The arithmetic of plain_pooled.h. Include plain_lanes.inc first. */
#include "kernel/plain_pooled.h"

#ifndef VECTOR_SIZE

typedef Real UnitLanes;

enum { UNIT_LANES = 1 };

#else
typedef Lanes UnitLanes __attribute__((aligned(sizeof(Real)), may_alias));
enum { UNIT_LANES = VECTOR_SIZE / sizeof(Real) };
#endif

INLINE void pool_average(Real *mean, Lanes value, Lanes share)
{
    *(UnitLanes *)mean += multiply(share, value - *(UnitLanes *)mean);
}

INLINE Lanes is_positive(Lanes value)
{
    return if_less(EVERY(0), value, EVERY(1), EVERY(0));
}

/*
 * Takes the units from `unit` on, as far as they fill the lanes. `hidden` has each one's last
 * value, then each one's last change, then the number of rows before, which the last unit raises.
 */
INLINE void pool_units(const PooledBlock *block, size_t unit, Real *features, Real *hidden)
{
    size_t count = block->units, lanes = UNIT_LANES;
    Real rows = hidden[2 * count] + 1;
    Lanes share = EVERY(1 / rows);
    for (; unit + lanes <= count; unit += lanes) {
        Real *own = features + unit;
        UnitLanes *largest = (UnitLanes *)(own + POOLED_LARGEST * count);
        UnitLanes *smallest = (UnitLanes *)(own + POOLED_SMALLEST * count);
        UnitLanes *steepest_rise = (UnitLanes *)(own + POOLED_LARGEST_CHANGE * count);
        UnitLanes *steepest_fall = (UnitLanes *)(own + POOLED_SMALLEST_CHANGE * count);
        UnitLanes *mean = (UnitLanes *)(own + POOLED_MEAN * count);
        UnitLanes *last = (UnitLanes *)(hidden + unit);
        UnitLanes *last_change = (UnitLanes *)(hidden + count + unit);
        Lanes value = *(UnitLanes *)(own - block->units_before);
        if (rows == 1)
            *largest = *smallest = *mean = *last = value;
        Lanes change = value - *last, bend = change - *last_change, rising = is_positive(change);
        pool_average(own + POOLED_SHARE_TURNING * count,
                     magnitude(rising - is_positive(*last_change)), share);
        pool_average(own + POOLED_SHARE_BENDING_UP * count, is_positive(bend), share);
        pool_average(own + POOLED_SHARE_RISING * count, rising, share);
        pool_average(own + POOLED_MEAN_ABSOLUTE_BEND * count, magnitude(bend), share);
        pool_average(own + POOLED_MEAN_ABSOLUTE_CHANGE * count, magnitude(change), share);
        pool_average(own + POOLED_MEAN_DISTANCE * count, magnitude(value - *mean), share);
        pool_average(own + POOLED_MEAN * count, value, share);
        *largest = at_least(*largest, value);
        *smallest = at_most(*smallest, value);
        *steepest_rise = at_least(*steepest_rise, change);
        *steepest_fall = at_most(*steepest_fall, change);
        *last = value;
        *last_change = change;
        if (unit + lanes == count)
            hidden[2 * count] = rows;
    }
}

#ifndef VECTOR_SIZE

INLINE bool pooled_step(const Real *scratch, const PooledBlock *block, const Real *inputs,
                        Real *features, Real *hidden)
{
    (void)scratch, (void)inputs;
    pool_units(block, 0, features, hidden);
    return true;
}

#endif

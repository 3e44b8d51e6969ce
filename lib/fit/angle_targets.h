/*
 * No weighted sum can jump from 359 to 0. So a target that is an angle input is fitted as the turn
 * from its present direction, which the newest taps hold.
 */
#ifndef ESN_FIT_ANGLE_TARGETS_H
#define ESN_FIT_ANGLE_TARGETS_H

#include "fit/goal.h"
#include "reservoir/block.h"

/* Marks those targets. Refuses one that has no taps, and a mode as a number. */
bool angle_targets_find(Goal *goal, const Spec *spec, Error *error);

/* Changes each such output in place, from a direction to a turn. */
void angle_targets_to_turns(const Goal *goal, Precision precision, const void *features,
                            double *outputs);
/* The direction that a predicted turn leads to. */
double angle_from_turn(const Target *target, Precision precision, const void *features,
                       double turn);

/* How far a prediction is from the truth, the short way round. */
static inline double target_miss(const Target *target, double actual, double predicted)
{
    return target->angle ? angle_nearest(actual - predicted) : actual - predicted;
}

#endif

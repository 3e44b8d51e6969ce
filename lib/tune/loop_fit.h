/*
 * Fits a net to the error of its own free runs, by Levenberg-Marquardt steps. A fit one row ahead
 * is biased by noise on what is fed back, and blind to errors that add up.
 */
#ifndef ESN_TUNE_LOOP_FIT_H
#define ESN_TUNE_LOOP_FIT_H

#include "tune/loop_net.h"

enum { MOST_FEEDBACK = 16, MOST_MEMBERS = 64 };

typedef struct {
    Stretch stretch;
    size_t run_length;
    unsigned members; /* share the units, are fitted apart, and are then averaged */
    uint64_t seed;
} LoopPlan;

/* What one thread takes for a member. */
double loop_fit_bytes(size_t weight_count);

/* `net` has just been opened, and `pool` may be NULL. False only if memory runs out. */
bool loop_fit(LoopNet *net, const LoopPlan *plan, Pool *pool, Error *error);

#endif

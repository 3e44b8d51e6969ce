/*
 * Follows how long a column stands still. It is stuck once it has done so ten times as long as it
 * did all but a few times, so nights without sun and a stepped set point set their own standard.
 */
#ifndef ESN_GLITCH_STALLS_H
#define ESN_GLITCH_STALLS_H

#include "glitch/extremes.h"

enum { FEW_STALLS = 3 };

/* A run of one value, in one sequence. Start from {0}. */
typedef struct {
    double value;
    uint64_t rows;
    TextPlace first;
    bool rests; /* it came by a usual step to 0 or to an end of its range, as the sun sets */
} Stall;

/* One column, over all keys. Start from {0}. */
typedef struct {
    uint64_t ended;
    Range seen;
    uint64_t lengths[FEW_STALLS]; /* of the longest that have ended, descending */
    Stall worst;                  /* of those that were stuck */
} Stalls;

void stalls_add(Stalls *stalls, Stall *current, double value, double usual_step, TextPlace place);
bool stalls_is_stuck(const Stalls *stalls, const Stall *stall);
void stalls_report(const Stalls *stalls, const char *column, bool is_target,
                   const Reporter *reporter);

#endif

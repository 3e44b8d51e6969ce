/* The input stage's clock: what a row's time does to its sequence. */
#ifndef ESN_RESERVOIR_INPUT_CLOCK_H
#define ESN_RESERVOIR_INPUT_CLOCK_H

#include "base/state_layout.h"
#include "reservoir/spec.h"

/* The longest gap that is bridged unless another is asked for; 0 without a step. */
double spec_usual_gap(const Spec *spec);
/* Sets the rows' step and, unless it was given, the longest gap that is bridged. */
bool spec_set_step(Spec *spec, double seconds, Error *error);

/* Turns the seasons that were asked for into rows. Call it when the step and any others are known.
 */
bool spec_settle_seasons(Spec *spec, Error *error);

/* What a sequence keeps if its spec has a step. All are times, or NaN. */
typedef struct {
    double stepped;            /* of the last row that moved the state */
    double jump_from, jump_to; /* the last long gap, in case its end was a wrong stamp */
    double wrong;              /* the last stamp that turned out so */
} StepClock;

StateLayout step_clock_layout(const Spec *spec);

typedef enum {
    TICK_NEXT,   /* the sequence goes on, after any missed steps */
    TICK_GAP,    /* it starts again */
    TICK_RETURN, /* it starts again, since time is back from a jump ahead */
    TICK_STALE,  /* the row is passed over: it is no later than the last, */
    TICK_EARLY,  /* or within the same step, */
    TICK_WRONG,  /* or that same jump again */
} TickKind;

typedef struct {
    TickKind kind;
    double seconds; /* since the latest row; NaN for the first */
    uint64_t missed;
} Tick;

static inline bool tick_passes_over(Tick tick)
{
    return tick.kind >= TICK_STALE;
}

/* Moves `latest`, which is NaN at first, and `clock`, which is not used without a step. */
Tick clock_tick(const Spec *spec, double *latest, StepClock *clock, double now);

#endif

/* Tells a spike from a shift and from more noise, by the rows that follow an alarm. */
#ifndef ESN_WATCH_ONSET_H
#define ESN_WATCH_ONSET_H

#include <stdint.h>

#include "watch/cause.h"

enum { TELLING_ROWS = 24 }; /* after which the cause stays as it is */

typedef struct {
    double before; /* what was expected at the alarm, less the rhythm */
    double jump;   /* from there; 0 if the change came gradually */
    uint16_t cause;
    uint16_t odd;          /* a value has been unusual for any hour, or there is no rhythm */
    uint32_t rows, away;   /* since then: all, and those that kept the jump without a break */
    uint16_t above, below; /* and the others, if they were far from their forecasts */
} Onset;

/* Has a value, less the rhythm, kept most of the jump? */
bool onset_is_away(const Onset *onset, double value);
/* For each later row. `far_error` is 0 unless its forecast was far off. */
void onset_revise(Onset *onset, double value, double far_error);

/* A shift to values that other hours have is unusual for this hour. `odd` says that this is none.
 */
Cause onset_cause(Onset *onset, bool odd);

#endif

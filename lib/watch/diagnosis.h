/* Tells a spike from a shift and from more noise, by the rows that follow an alarm. */
#ifndef ESN_WATCH_DIAGNOSIS_H
#define ESN_WATCH_DIAGNOSIS_H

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
} Diagnosis;

/* Has a value, less the rhythm, kept most of the jump? */
bool diagnosis_is_away(const Diagnosis *diagnosis, double value);
/* For each later row. `far_error` is 0 unless its forecast was far off. */
void diagnosis_revise(Diagnosis *diagnosis, double value, double far_error);

/* A shift to values that other hours have is unusual for this hour. `odd` says that this is none.
 */
Cause diagnosis_cause(Diagnosis *diagnosis, bool odd);

#endif

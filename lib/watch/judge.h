/* When a fault begins, what it is, how long it goes on, and when it has become normal. */
#ifndef ESN_WATCH_JUDGE_H
#define ESN_WATCH_JUDGE_H

#include "watch/detector_state.h"

#define USUAL_VALUE 2.0 /* deviations */

enum { BRIEF_FAULT = 2 }; /* rows; it is learned, so that bursts come to be expected */

/* One row on its way through. */
typedef struct {
    double value, mean, spread, per_spread;
    double usual; /* by the rhythm, or NaN */
    double forecast, doubt;
    Lesson lesson;
} Observation;

static inline double standardised(const Observation *row, double value)
{
    return bounded((value - row->mean) * row->per_spread, MOST_DEVIATIONS);
}

Judgement judge_row(Detector *detector, const Observation *row, Scene scene);
/* After a judgement that was `accepted`, once the row is among the taps. */
void judge_accept(Detector *detector, const Observation *row, Cause cause);

#endif

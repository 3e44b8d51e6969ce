/* Lengths of time as users write them: 500ms, 90, 10m, 2h, 1d, 1w. A bare number is seconds. */
#ifndef ESN_CLOCK_DURATION_H
#define ESN_CLOCK_DURATION_H

#include <stdint.h>

#include "base/span.h"

/* Zero is allowed; a sign is not. */
bool duration_parse(Span text, double *seconds);
/* The same, but at least a microsecond, and not 1M, which is a month to pandas. */
bool duration_parse_step(Span text, double *seconds);
#define STEP_ADVICE "give a fixed time such as 500ms, 15m (minutes) or 30d"
/* To the nearest microsecond, and at most MOST_MICROS. */
int64_t duration_micros(double seconds);

/* Some 30 000 years. No time or duration goes beyond it, so a few of them can be added. */
#define MOST_MICROS INT64_C(1000000000000000000)

typedef struct {
    char text[32];
} DurationText;

/* Exact, in the largest unit up to days that divides it: 90m, 36h, 7d. */
DurationText duration_text(int64_t micros);
#define DURATION(seconds) (duration_text(duration_micros(seconds)).text)

/* A count of rows, or a time until the rows' step is known. */
typedef struct {
    double amount;
    bool in_seconds;
} Extent;

#endif

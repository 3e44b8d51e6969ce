/* How long something may go on before it is a fault: a repeated value, empty cells, no rows. */
#ifndef ESN_WATCH_STREAK_H
#define ESN_WATCH_STREAK_H

#include <stdbool.h>

/* Start from {0}. Lengths are in rows or in seconds. */
typedef struct {
    double longest;       /* of the ordinary ones; it fades */
    double excess, since; /* the last that was a fault, and how long ago it ended */
} Streak;

/* `slack` is the limit where there has been no streak at all. */
static inline double streak_limit(const Streak *streak, double slack)
{
    return 2 * streak->longest + slack;
}

/* Time goes by, of which a row usually takes `step`. */
void streak_wait(Streak *streak, double elapsed, double step);
/* One has ended. A fault is not learned, unless its like came shortly before: that is a habit. */
void streak_end(Streak *streak, double length, bool was_fault);

#endif

#include "watch/tail.h"

#include "watch/norm.h"

/* In deviations. */
#define FAR 2.0
#define GAUSSIAN_EXCESS 0.37 /* the mean of what lies beyond FAR */
#define MOST_EXCESS 4.0      /* times the mean so far, so that one glitch is no tail */
#define CHANCE_EXCESS 0.1
#define MOST_SIZE 3.0
#define CHANCE_COVARIANCE 4.0

enum { RECENT_ROWS = 8, GAUSSIAN_PRIOR = 2, FAR_KEPT = 200 };

void tail_add(Tail *tail, double size, bool healthy)
{
    double most = MOST_EXCESS * (GAUSSIAN_EXCESS + tail->excess);
    if (healthy && size > FAR)
        smooth(&tail->excess, lesser(size - FAR, most) - GAUSSIAN_EXCESS,
               lesser(++tail->far_count + GAUSSIAN_PRIOR, FAR_KEPT));
    double rows = lesser(++tail->count, MEMORY_ROWS);
    size = lesser(size, MOST_SIZE);
    smooth(&tail->mean, size, rows);
    size -= tail->mean;
    smooth(&tail->variance, size * size, rows);
    smooth(&tail->covariance, size * tail->recent, rows);
    smooth(&tail->recent, size, RECENT_ROWS);
}

double tail_length(const Tail *tail)
{
    /* An average that fades over n values is as steady as a plain one of 2n - 1. */
    double draws = (2 * RECENT_ROWS - 1) * lesser(tail->count, 2 * MEMORY_ROWS - 1);
    bool independent = fabs(tail->covariance) * sqrt(draws) < CHANCE_COVARIANCE * tail->variance;
    return independent ? greater(0, tail->excess - CHANCE_EXCESS) : 0;
}

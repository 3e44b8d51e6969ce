#include "watch/norm.h"

/* Fewer values say too little about the spread to clip by it. */
enum { FEWEST_TO_CLIP = 16 };

void norm_add(Norm *norm, double value)
{
    double step = value - norm->mean;
    if (++norm->count > FEWEST_TO_CLIP && norm->variance > 0) {
        /* So one value at most doubles the variance. */
        double most = norm->variance * lesser(norm->count, MOST_DEVIATIONS * MOST_DEVIATIONS);
        if (step * step > most)
            step = bounded(step, sqrt(most));
    } else if (norm->count > FEWEST_TO_CLIP && step != 0) {
        double earlier = norm->departure;
        norm->departure = fabs(step);
        step = bounded(step, earlier);
    }
    double values = lesser(norm->count, MEMORY_ROWS);
    norm->mean += step * (1 / values);
    smooth(&norm->variance, step * step * (1 - 1 / values), values);
    smooth(&norm->distance, norm->count > 1 ? fabs(step) : 0, values);
}

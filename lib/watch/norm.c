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
    double share = norm->count < MEMORY_ROWS ? 1 / norm->count : 1.0 / MEMORY_ROWS;
    norm->mean += share * step;
    norm->variance = (1 - share) * (norm->variance + share * step * step);
    norm->distance += share * ((norm->count > 1 ? fabs(step) : 0) - norm->distance);
    if (norm->distance < 1e-100)
        norm->variance = norm->distance = 0;
}

void norm_rescale(Norm *norm, double factor, double offset)
{
    norm->mean = norm->mean * factor + offset;
    norm->variance *= factor * factor;
    norm->distance *= factor;
}

#include "num/moments.h"

#include <math.h>

void moments_add(Moments *moments, double value)
{
    if (moments->count == 0 || value < moments->low)
        moments->low = value;
    if (moments->count == 0 || value > moments->high)
        moments->high = value;
    double step = value - moments->mean;
    moments->count++;
    moments->mean += step / (double)moments->count;
    moments->squares += step * (value - moments->mean);
}

double moments_deviation(const Moments *moments)
{
    return moments->count ? sqrt(moments->squares / (double)moments->count) : 0;
}

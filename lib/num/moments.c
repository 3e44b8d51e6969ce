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

void moments_merge(Moments *moments, const Moments *more)
{
    if (moments->count == 0 || more->count == 0) {
        *moments = more->count > 0 ? *more : *moments;
        return;
    }
    double shift = more->mean - moments->mean, before = (double)moments->count;
    moments->count += more->count;
    double share = (double)more->count / (double)moments->count;
    moments->mean += shift * share;
    moments->squares += more->squares + shift * shift * before * share;
    moments->low = fmin(moments->low, more->low);
    moments->high = fmax(moments->high, more->high);
}

#include "plot/downsample.h"

#include <math.h>

static void widen(PointRange *extremes, const PointRange *more)
{
    if (isnan(extremes->least.y) || more->least.y < extremes->least.y)
        extremes->least = more->least;
    if (isnan(extremes->most.y) || more->most.y > extremes->most.y)
        extremes->most = more->most;
}

static void absorb(Bucket *bucket, const Bucket *next)
{
    for (size_t i = 0; i < SERIES_COUNT; i++)
        widen(&bucket->series[i], &next->series[i]);
}

static void halve(Downsampler *curves)
{
    curves->halvings++;
    curves->count /= 2;
    for (size_t i = 0; i < curves->count; i++) {
        absorb(&curves->buckets[2 * i], &curves->buckets[2 * i + 1]);
        curves->buckets[i] = curves->buckets[2 * i];
    }
}

void downsample_add(Downsampler *curves, const PlotRow *row)
{
    if (curves->rows == 0 || row->x < curves->least_x)
        curves->least_x = row->x;
    if (curves->rows == 0 || row->x > curves->most_x)
        curves->most_x = row->x;
    Bucket single;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        single.series[i].least = single.series[i].most = (Point){row->x, row->y[i]};
    if (curves->rows >> curves->halvings == MAX_BUCKETS)
        halve(curves);
    if (curves->rows++ >> curves->halvings == curves->count)
        curves->buckets[curves->count++] = single;
    else
        absorb(&curves->buckets[curves->count - 1], &single);
}

PointRange downsample_extremes(const Downsampler *curves, PlotSeries series)
{
    PointRange extremes = {{NAN, NAN}, {NAN, NAN}};
    for (size_t i = 0; i < curves->count; i++)
        widen(&extremes, &curves->buckets[i].series[series]);
    return extremes;
}

bool downsample_has(const Downsampler *curves, PlotSeries series)
{
    return !isnan(downsample_extremes(curves, series).least.y);
}

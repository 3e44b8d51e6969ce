#include "plot/downsample.h"

#include <math.h>

static void widen(Extremes *extremes, const Extremes *more)
{
    if (isnan(extremes->least.y) || more->least.y < extremes->least.y)
        extremes->least = more->least;
    if (isnan(extremes->most.y) || more->most.y > extremes->most.y)
        extremes->most = more->most;
}

static void absorb(Stretch *stretch, const Stretch *next)
{
    for (size_t i = 0; i < SERIES_COUNT; i++)
        widen(&stretch->series[i], &next->series[i]);
}

static void halve(Trace *trace)
{
    trace->halvings++;
    trace->count /= 2;
    for (size_t i = 0; i < trace->count; i++) {
        absorb(&trace->stretches[2 * i], &trace->stretches[2 * i + 1]);
        trace->stretches[i] = trace->stretches[2 * i];
    }
}

void trace_add(Trace *trace, const PlotRow *sample)
{
    if (trace->rows == 0 || sample->x < trace->least_x)
        trace->least_x = sample->x;
    if (trace->rows == 0 || sample->x > trace->most_x)
        trace->most_x = sample->x;
    Stretch row;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        row.series[i].least = row.series[i].most = (Point){sample->x, sample->y[i]};
    if (trace->rows >> trace->halvings == MAX_STRETCHES)
        halve(trace);
    if (trace->rows++ >> trace->halvings == trace->count)
        trace->stretches[trace->count++] = row;
    else
        absorb(&trace->stretches[trace->count - 1], &row);
}

Extremes trace_extremes(const Trace *trace, Series series)
{
    Extremes extremes = {{NAN, NAN}, {NAN, NAN}};
    for (size_t i = 0; i < trace->count; i++)
        widen(&extremes, &trace->stretches[i].series[series]);
    return extremes;
}

bool trace_has(const Trace *trace, Series series)
{
    return !isnan(trace_extremes(trace, series).least.y);
}

#include "plot/chart_axes.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"

#define TICK_FORMAT "%.14g"

typedef struct {
    double low, high, step;
} Axis;

/* The first of 1, 2, 5, 10... times a power of ten that is at least `least`. */
static double round_step(double least)
{
    double power = 1;
    while (power > least)
        power /= 10;
    while (power * 10 <= least)
        power *= 10;
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static Axis y_axis(const Downsampler *curves, unsigned tick_count)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (PlotSeries series = 0; series < SERIES_COUNT; series++) {
        PointRange extremes = downsample_extremes(curves, series);
        low = fmin(low, extremes.least.y);
        high = fmax(high, extremes.most.y);
    }
    double magnitude = fmax(fabs(low), fabs(high));
    bool flat = high - low <= fmax(1e-12 * magnitude, 1e-100);
    double margin = flat ? fmax(1, 0.01 * magnitude) : 0.03 * (high - low);
    return (Axis){low - margin, high + margin, round_step((high - low + 2 * margin) / tick_count)};
}

static Axis x_axis(const Selection *selection, unsigned tick_count)
{
    Axis axis = {INFINITY, -INFINITY, 0};
    for (size_t i = 0; i < selection->count; i++) {
        axis.low = fmin(axis.low, selection->panels[i].curves->least_x);
        axis.high = fmax(axis.high, selection->panels[i].curves->most_x);
    }
    if (axis.low == axis.high)
        axis = (Axis){axis.low - 1, axis.high + 1, 0};
    axis.step = round_step(fmax(1, (axis.high - axis.low) / tick_count));
    return axis;
}

static int label_width(Axis axis)
{
    int width = 0;
    double first = ceil(axis.low / axis.step);
    for (int i = 0; (first + i) * axis.step <= axis.high; i++)
        width = (int)fmax(width, snprintf(NULL, 0, TICK_FORMAT, (first + i) * axis.step));
    return width;
}

/* Ticks on whole units of the clock or the calendar. gnuplot takes long steps for months. */
static void add_time_ticks(Buffer *script, double least_step)
{
    enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MONTH = 30 * DAY, YEAR = 365 * DAY };
    static const unsigned steps[] = {
        1,           2,           5,        10,       30,        MINUTE,    2 * MINUTE, 5 * MINUTE,
        10 * MINUTE, 30 * MINUTE, HOUR,     2 * HOUR, 3 * HOUR,  6 * HOUR,  12 * HOUR,  DAY,
        2 * DAY,     7 * DAY,     14 * DAY, MONTH,    2 * MONTH, 3 * MONTH, 6 * MONTH,
    };
    size_t i = 0;
    while (i < COUNT_OF(steps) && steps[i] < least_step)
        i++;
    double step = i < COUNT_OF(steps) ? steps[i] : YEAR * ceil(least_step / YEAR);
    const char *format = step < MINUTE  ? "%H:%M:%S"
                         : step < DAY   ? "%m-%d %H:%M"
                         : step < MONTH ? "%Y-%m-%d"
                         : step < YEAR  ? "%Y-%m"
                                        : "%Y";
    buffer_printf(script, "set xtics time\nset xtics %.0f\nset format x '%s' timedate\n", step,
                  format);
}

static void add_axis(Buffer *script, char name, Axis axis)
{
    buffer_printf(script, "set %crange [%.17e:%.17e]\nset %ctics %.17e\n", name, axis.low,
                  axis.high, name, axis.step);
}

void axes_add(Buffer *script, const Selection *selection, size_t index, unsigned x_ticks,
              unsigned y_ticks)
{
    int widest = 0;
    for (size_t i = 0; i < selection->count; i++)
        widest = (int)fmax(widest, label_width(y_axis(selection->panels[i].curves, y_ticks)));
    buffer_printf(script, "set format '%s'\nset lmargin %d\n", TICK_FORMAT, widest + 3);
    add_axis(script, 'y', y_axis(selection->panels[index].curves, y_ticks));
    Axis x = x_axis(selection, x_ticks);
    add_axis(script, 'x', x);
    if (selection->timed)
        add_time_ticks(script, (x.high - x.low) / x_ticks);
}

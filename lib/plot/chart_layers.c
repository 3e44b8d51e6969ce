#include "plot/chart_layers.h"

#include <math.h>

#include "text/number.h"

static const PlotSeries series_of[LAYER_COUNT] = {
    [LAYER_BAND] = SERIES_LOW,
    [LAYER_BAND_TOP] = SERIES_HIGH,
    [LAYER_ACTUAL] = SERIES_ACTUAL,
    [LAYER_LONE_ACTUAL] = SERIES_ACTUAL,
    [LAYER_PREDICTED] = SERIES_PREDICTED,
    [LAYER_LONE_PREDICTED] = SERIES_PREDICTED,
    [LAYER_FAULTS] = SERIES_FAULT,
    [LAYER_ALARMS] = SERIES_ALARM,
};

static bool has(const Downsampler *curves, size_t index, PlotSeries series)
{
    return index < curves->count && !isnan(curves->buckets[index].series[series].least.y);
}

static bool shows(const Downsampler *curves, size_t index, ChartLayer layer)
{
    PlotSeries series = series_of[layer];
    if (layer == LAYER_BAND)
        return has(curves, index, SERIES_LOW) && has(curves, index, SERIES_HIGH);
    if (layer == LAYER_LONE_ACTUAL || layer == LAYER_LONE_PREDICTED)
        return has(curves, index, series) && !has(curves, index - 1, series) &&
               !has(curves, index + 1, series);
    return has(curves, index, series);
}

static void add_cell(Buffer *data, double value, char after)
{
    number_add_double(data, value);
    buffer_add_char(data, after);
}

static void add_point(Buffer *data, Point point)
{
    add_cell(data, point.x, ' ');
    add_cell(data, point.y, '\n');
}

static void add_extremes(Buffer *data, PointRange extremes)
{
    bool rising = extremes.least.x <= extremes.most.x;
    add_point(data, rising ? extremes.least : extremes.most);
    if (extremes.least.y != extremes.most.y)
        add_point(data, rising ? extremes.most : extremes.least);
}

static void add_band(Buffer *data, const Bucket *bucket)
{
    Point low = bucket->series[SERIES_LOW].least;
    Point high = bucket->series[SERIES_HIGH].most;
    add_cell(data, (low.x + high.x) / 2, ' ');
    add_cell(data, low.y, ' ');
    add_cell(data, high.y, '\n');
}

bool layer_add_data(Buffer *data, const Downsampler *curves, ChartLayer layer)
{
    bool any = false;
    for (size_t i = 0; i < curves->count; i++) {
        if (!shows(curves, i, layer))
            continue;
        if (any && !shows(curves, i - 1, layer))
            buffer_add_char(data, '\n'); /* a gap in the line */
        any = true;
        if (layer == LAYER_BAND)
            add_band(data, &curves->buckets[i]);
        else
            add_extremes(data, curves->buckets[i].series[series_of[layer]]);
    }
    if (any)
        buffer_add_text(data, "e\n");
    return any;
}

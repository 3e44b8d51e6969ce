#include "plot/chart_layers.h"

#include <math.h>

#include "text/number.h"

static const Series series_of[LAYER_COUNT] = {
    [LAYER_BAND] = SERIES_LOW,
    [LAYER_BAND_TOP] = SERIES_HIGH,
    [LAYER_ACTUAL] = SERIES_ACTUAL,
    [LAYER_LONE_ACTUAL] = SERIES_ACTUAL,
    [LAYER_PREDICTED] = SERIES_PREDICTED,
    [LAYER_LONE_PREDICTED] = SERIES_PREDICTED,
    [LAYER_ALARMS] = SERIES_ALARM,
};

static bool has(const Trace *trace, size_t index, Series series)
{
    return index < trace->count && !isnan(trace->stretches[index].series[series].least.y);
}

static bool shows(const Trace *trace, size_t index, ChartLayer layer)
{
    Series series = series_of[layer];
    if (layer == LAYER_BAND)
        return has(trace, index, SERIES_LOW) && has(trace, index, SERIES_HIGH);
    if (layer == LAYER_LONE_ACTUAL || layer == LAYER_LONE_PREDICTED)
        return has(trace, index, series) && !has(trace, index - 1, series) &&
               !has(trace, index + 1, series);
    return has(trace, index, series);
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

static void add_extremes(Buffer *data, Extremes extremes)
{
    bool rising = extremes.least.x <= extremes.most.x;
    add_point(data, rising ? extremes.least : extremes.most);
    if (extremes.least.y != extremes.most.y)
        add_point(data, rising ? extremes.most : extremes.least);
}

static void add_band(Buffer *data, const Stretch *stretch)
{
    Point low = stretch->series[SERIES_LOW].least;
    Point high = stretch->series[SERIES_HIGH].most;
    add_cell(data, (low.x + high.x) / 2, ' ');
    add_cell(data, low.y, ' ');
    add_cell(data, high.y, '\n');
}

bool layer_add_data(Buffer *data, const Trace *trace, ChartLayer layer)
{
    bool any = false;
    for (size_t i = 0; i < trace->count; i++) {
        if (!shows(trace, i, layer))
            continue;
        if (any && !shows(trace, i - 1, layer))
            buffer_add_char(data, '\n'); /* a gap in the line */
        any = true;
        if (layer == LAYER_BAND)
            add_band(data, &trace->stretches[i]);
        else
            add_extremes(data, trace->stretches[i].series[series_of[layer]]);
    }
    if (any)
        buffer_add_text(data, "e\n");
    return any;
}

/* Downsampled rows as gnuplot's inline data. */
#ifndef ESN_PLOT_CHART_LAYERS_H
#define ESN_PLOT_CHART_LAYERS_H

#include "base/buffer.h"
#include "plot/downsample.h"

/* From the back to the front. A lone value has no neighbour, so a line would not show it. */
typedef enum {
    LAYER_BAND, /* x, low and high; the others have x and y */
    LAYER_BAND_TOP,
    LAYER_ACTUAL,
    LAYER_LONE_ACTUAL,
    LAYER_PREDICTED,
    LAYER_LONE_PREDICTED,
    LAYER_FAULTS,
    LAYER_ALARMS,
    LAYER_COUNT
} ChartLayer;

/* False, with nothing added, if the layer is empty. */
bool layer_add_data(Buffer *data, const Downsampler *curves, ChartLayer layer);

#endif

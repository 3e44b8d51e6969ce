/* Ranges and ticks, chosen here so that panels line up and labels never crowd. */
#ifndef ESN_PLOT_CHART_AXES_H
#define ESN_PLOT_CHART_AXES_H

#include "plot/select.h"

/* gnuplot's settings for one panel, with at most so many ticks. */
void axes_add(Buffer *script, const Selection *selection, size_t index, unsigned x_ticks,
              unsigned y_ticks);

#endif

/* One prediction's rows, on their way to being thinned. */
#ifndef ESN_PLOT_PANEL_H
#define ESN_PLOT_PANEL_H

#include "base/buffer.h"
#include "clock/stamp.h"
#include "plot/downsample.h"

enum { MAX_PANELS = 6 };

/* Start from {0}. */
typedef struct {
    Downsampler *curves;
    uint64_t rows;
    double last_actual; /* where a missing value is marked */
    PlotRow *latest;    /* a ring */
    uint64_t kept;
    size_t ring_size;
    Buffer forecast; /* the PlotRows of a forecast table's first origin */
} Panel;

/* Empties the ring, and gives it a new size. With 0, rows go straight to the curves. */
bool panel_keep_last(Panel *panel, size_t count, Error *error);
void panel_add(Panel *panel, const PlotRow *row);
/* Moves the ring's rows to the curves. */
void panel_empty_ring(Panel *panel);
void panel_free(Panel *panel);

/* As the clock of --zone shows it. */
double axis_time(const Stamp *stamp, const Zone *zone);

#endif

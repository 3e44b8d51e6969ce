/* Any number of rows, thinned for drawing into a fixed number of stretches that keep extremes. */
#ifndef ESN_PLOT_DOWNSAMPLE_H
#define ESN_PLOT_DOWNSAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SERIES_ACTUAL,
    SERIES_PREDICTED,
    SERIES_LOW,
    SERIES_HIGH,
    SERIES_ALARM, /* the true value, where it raised one */
    SERIES_COUNT
} Series;

/* A y is NaN where there is no value. */
typedef struct {
    double x, y[SERIES_COUNT];
} PlotRow;

typedef struct {
    double x, y;
} Point;

typedef struct {
    Point least, most;
} Extremes;

typedef struct {
    Extremes series[SERIES_COUNT];
} Stretch;

enum { MAX_STRETCHES = 2048 };

/* Start from {0}. */
typedef struct {
    uint64_t rows;
    double least_x, most_x;
    unsigned halvings; /* a stretch has 2^halvings rows */
    size_t count;
    Stretch stretches[MAX_STRETCHES];
} Trace;

void trace_add(Trace *trace, const PlotRow *sample);
/* Over the whole trace. */
Extremes trace_extremes(const Trace *trace, Series series);
bool trace_has(const Trace *trace, Series series);

#endif

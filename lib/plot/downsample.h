/* Any number of rows, thinned for drawing into a fixed number of buckets that keep extremes. */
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
    SERIES_FAULT, /* and where a fault lasts */
    SERIES_COUNT
} PlotSeries;

/* A y is NaN where there is no value. */
typedef struct {
    double x, y[SERIES_COUNT];
} PlotRow;

typedef struct {
    double x, y;
} Point;

typedef struct {
    Point least, most;
} PointRange;

typedef struct {
    PointRange series[SERIES_COUNT];
} Bucket;

enum { MAX_BUCKETS = 2048 };

/* Start from {0}. */
typedef struct {
    uint64_t rows;
    double least_x, most_x;
    unsigned halvings; /* a bucket has 2^halvings rows */
    size_t count;
    Bucket buckets[MAX_BUCKETS];
} Downsampler;

void downsample_add(Downsampler *curves, const PlotRow *row);
/* Over all rows. */
PointRange downsample_extremes(const Downsampler *curves, PlotSeries series);
bool downsample_has(const Downsampler *curves, PlotSeries series);

#endif

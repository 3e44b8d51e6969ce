/*
 * The lower triangle of a symmetric matrix, with extra rows below it for right-hand sides. Rows are
 * stored in panels of 8, column by column, which is the order in which the kernels read them.
 */
#ifndef ESN_NUM_TRIANGLE_H
#define ESN_NUM_TRIANGLE_H

#include "kernel/dense.h"

/* Start from {0}. Cells above the diagonal of a diagonal block mean nothing. */
typedef struct {
    size_t size;  /* rows and columns of the square part, which is padded to whole panels */
    size_t extra; /* rows in use below it; may be anything up to the number allocated */
    double *cells;
} Triangle;

bool triangle_allocate(Triangle *triangle, size_t size, size_t extra, Error *error);
void triangle_free(Triangle *triangle);
double triangle_bytes(size_t size, size_t extra);

void triangle_clear(Triangle *triangle);
void triangle_clear_extra(Triangle *triangle);
void triangle_add(Triangle *sum, const Triangle *more);
/* The symmetric matrix's first `size` rows and columns, times `values`. `scratch` is a panel. */
void triangle_multiply(const Triangle *triangle, size_t size, const double *values, double *product,
                       double *scratch);

static inline size_t panels_for(size_t rows)
{
    return (rows + PANEL - 1) / PANEL;
}

/* The square part's and the extra rows' together. */
static inline size_t triangle_panel_count(const Triangle *triangle)
{
    return panels_for(triangle->size) + panels_for(triangle->extra);
}

static inline double *triangle_panel(const Triangle *triangle, size_t panel)
{
    size_t square = panels_for(triangle->size);
    size_t above = panel < square ? panel : square;
    return triangle->cells + (above * (above + 1) / 2 + (panel - above) * square) * BLOCK;
}

/* `column` is at most `row`. */
static inline double *triangle_at(const Triangle *triangle, size_t row, size_t column)
{
    return triangle_panel(triangle, row / PANEL) + column * PANEL + row % PANEL;
}

static inline double *triangle_extra_at(const Triangle *triangle, size_t extra, size_t column)
{
    return triangle_at(triangle, panels_for(triangle->size) * PANEL + extra, column);
}

#endif

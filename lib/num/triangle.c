#include "num/triangle.h"

#include "base/arena.h"
#include "base/memory.h"
#include "kernel/dense.h"

static size_t block_count(size_t size, size_t extra)
{
    size_t square = panels_for(size);
    return square * (square + 1) / 2 + panels_for(extra) * square;
}

double triangle_bytes(size_t size, size_t extra)
{
    return (double)block_count(size, extra) * BLOCK * sizeof(double);
}

bool triangle_allocate(Triangle *triangle, size_t size, size_t extra, Error *error)
{
    *triangle = (Triangle){.size = size, .extra = extra};
    triangle->cells = cells_allocate(block_count(size, extra) * BLOCK, error);
    return triangle->cells != NULL;
}

void triangle_free(Triangle *triangle)
{
    cells_free(triangle->cells);
    *triangle = (Triangle){0};
}

void triangle_clear(Triangle *triangle)
{
    memset(triangle->cells, 0, (size_t)triangle_bytes(triangle->size, triangle->extra));
}

void triangle_clear_extra(Triangle *triangle)
{
    memset(triangle_extra_at(triangle, 0, 0), 0,
           panels_for(triangle->extra) * panels_for(triangle->size) * BLOCK * sizeof(double));
}

void triangle_add(Triangle *sum, const Triangle *more)
{
    dense_kernels()->add(sum->cells, more->cells, block_count(more->size, more->extra) * PANEL);
}

void triangle_multiply(const Triangle *triangle, size_t size, const double *values, double *product,
                       double *scratch)
{
    const DenseKernels *kernels = dense_kernels();
    memset(scratch, 0, size * PANEL * sizeof *scratch);
    for (size_t first = 0; first < size; first += PANEL) {
        const double *panel = triangle_panel(triangle, first / PANEL);
        const double *diagonal = panel + first * PANEL;
        size_t rows = min_size(size - first, PANEL);
        double own[PANEL] = {0}, sums[PANEL] = {0};
        memcpy(own, values + first, rows * sizeof *own);
        kernels->add_mirrored(panel, first, values, own, sums, scratch);
        for (size_t i = 0; i < rows; i++) {
            for (size_t j = 0; j < rows; j++)
                sums[i] += diagonal[min_size(i, j) * PANEL + max_size(i, j)] * own[j];
            product[first + i] = sums[i];
        }
    }
    for (size_t cell = 0; cell < size * PANEL; cell++)
        product[cell / PANEL] += scratch[cell];
}

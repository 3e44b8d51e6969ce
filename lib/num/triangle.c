#include "num/triangle.h"

#include "base/memory.h"
#include "num/dense.h"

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
    char *memory = allocate(block_count(size, extra) + 1, BLOCK * sizeof(double), error);
    if (!memory)
        return false;
    void *aligned = memory + (VECTOR_BYTES - (uintptr_t)memory % VECTOR_BYTES);
    *triangle = (Triangle){.size = size, .extra = extra, .cells = aligned, .memory = memory};
    return true;
}

void triangle_free(Triangle *triangle)
{
    free(triangle->memory);
    *triangle = (Triangle){0};
}

void triangle_clear(Triangle *triangle)
{
    memset(triangle->cells, 0, (size_t)triangle_bytes(triangle->size, triangle->extra));
}

void triangle_add(Triangle *sum, const Triangle *more)
{
    dense_kernels()->add(sum->cells, more->cells, block_count(more->size, more->extra) * PANEL);
}

void triangle_copy_from(Triangle *copy, const Triangle *triangle, size_t first)
{
    size_t square = panels_for(triangle->size);
    for (size_t panel = first; panel < triangle_panel_count(triangle); panel++)
        memcpy(triangle_panel(copy, panel) + first * BLOCK,
               triangle_panel(triangle, panel) + first * BLOCK,
               (min_size(panel + 1, square) - first) * BLOCK * sizeof(double));
}

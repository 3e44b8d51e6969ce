#include "kernel/dense.h"

#include "base/cpu.h"
#include "kernel/precision.h"

static double product(const Tile *tile, size_t p, size_t left_row, size_t right_row)
{
    double sum = 0;
    for (size_t k = 0; k < tile->depth; k++)
        sum += tile->left[p][k * PANEL + left_row] * tile->right[k * PANEL + right_row];
    return sum;
}

static void accumulate(const Tile *tile, double sign)
{
    for (size_t p = 0; p < tile->count; p++)
        for (size_t cell = 0; cell < BLOCK; cell++)
            tile->blocks[p][cell] += sign * product(tile, p, cell % PANEL, cell / PANEL);
}

static void add_thin_products(const Tile *tile)
{
    for (size_t p = 0; p < tile->count; p++)
        for (size_t i = 0; i < PANEL; i++)
            for (size_t j = 0; j < THIN_ROWS; j++)
                tile->blocks[p][i * PANEL + j] += product(tile, p, i, j);
}

static void add_products(const Tile *tile)
{
    accumulate(tile, 1);
}

static void add_exact_products(const Tile *tile)
{
    accumulate(tile, 1);
}

static void subtract_products(const Tile *tile)
{
    accumulate(tile, -1);
}

static void divide(const Tile *tile, const double *factor)
{
    for (size_t p = 0; p < tile->count; p++) {
        double *block = tile->blocks[p];
        for (size_t cell = 0; cell < BLOCK; cell++) {
            size_t row = cell % PANEL, column = cell / PANEL;
            for (size_t k = 0; k < column; k++)
                block[cell] -= block[k * PANEL + row] * factor[k * PANEL + column];
            block[cell] *= factor[column * PANEL + column];
        }
    }
}

static void substitute(double *panel, const double *block, const double *factor, size_t columns)
{
    for (size_t cell = 0; cell < columns * PANEL; cell++)
        for (size_t k = 0; k < PANEL; k++)
            panel[cell] -= block[k * PANEL + cell % PANEL] * factor[cell / PANEL * PANEL + k];
}

static void add(double *panel, const double *more, size_t columns)
{
    for (size_t cell = 0; cell < columns * PANEL; cell++)
        panel[cell] += more[cell];
}

static void add_multiple(double *values, double factor, const double *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] += more[i] * factor;
}

static void pack(Precision precision, double *column, size_t stride, const void *values,
                 const double *origins, size_t count)
{
    for (size_t i = 0; i < count; i++)
        column[i / PANEL * stride + i % PANEL] = element_get(precision, values, i) - origins[i];
}

static double dot(Precision precision, const double *weights, const void *values, size_t count)
{
    double lanes[DOT_LANES] = {0}, rest = 0;
    size_t whole = count / PANEL * PANEL;
    for (size_t i = 0; i < whole; i++)
        lanes[i % DOT_LANES] += weights[i] * element_get(precision, values, i);
    for (size_t i = whole; i < count; i++)
        rest += weights[i] * element_get(precision, values, i);
    for (size_t half = DOT_LANES / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    return lanes[0] + rest;
}

#define KERNELS static const DenseKernels dense_reference
#include "kernel/dense_table.h"

const DenseKernels *dense_kernels(void)
{
    switch (cpu_kernel()) {
    case KERNEL_REFERENCE:
        return &dense_reference;
#ifdef __x86_64__
    case KERNEL_AVX2:
        return &dense_avx2;
    case KERNEL_AVX512:
        return &dense_avx512;
#endif
    default:
        return &dense_baseline;
    }
}

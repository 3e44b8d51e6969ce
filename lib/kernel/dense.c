#include "kernel/dense.h"

#include "base/cpu.h"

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

static void add_mirrored(const double *panel, size_t columns, const double *values,
                         const double *own, double *sums, double *mirrored)
{
    for (size_t cell = 0; cell < columns * PANEL; cell++) {
        sums[cell % PANEL] += panel[cell] * values[cell / PANEL];
        mirrored[cell] += panel[cell] * own[cell % PANEL];
    }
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

static void add_multiples(double *values, const double *factors, const double *rows, size_t count,
                          size_t length)
{
    for (size_t i = 0; i < count; i++)
        add_multiple(values, factors[i], rows + i * length, length);
}

static void multiply_symmetric(double *product, const double *cells, const double *operand,
                               size_t length)
{
    for (size_t top = 0; top < length; top += PANEL, cells += top * PANEL) {
        for (size_t row = top; row < top + PANEL; row++) {
            double lanes[PANEL] = {0};
            for (size_t column = 0; column < top + PANEL; column++) {
                double cell = cells[column / PANEL * BLOCK + row % PANEL * PANEL + column % PANEL];
                lanes[column % PANEL] += cell * operand[column];
                if (column < top)
                    product[column] += cell * operand[row];
            }
            product[row] = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
                           ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
        }
    }
}

static void pack(Precision precision, double *column, size_t stride, const void *values,
                 const double *origins, size_t count)
{
    for (size_t i = 0; i < count; i++)
        column[i / PANEL * stride + i % PANEL] = element_get(precision, values, i) - origins[i];
}

static double dot(Precision precision, const double *weights, const void *values, size_t count)
{
    double lanes[DOT_LANES];
    return weigh_features(precision, weights, values, count, lanes);
}

#define KERNEL_NAME dense_reference
#include "kernel/dense_table.inc"

const DenseKernels *dense_kernels(void)
{
    static const DenseKernels *const kernels[KERNEL_COUNT] = {
        [KERNEL_REFERENCE] = &dense_reference,
        [KERNEL_BASELINE] = &dense_baseline,
#ifdef __x86_64__
        [KERNEL_AVX2] = &dense_avx2,
        [KERNEL_AVX512] = &dense_avx512,
#endif
    };
    return kernels[cpu_kernel()];
}

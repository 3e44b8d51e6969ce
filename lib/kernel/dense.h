/*
 * The inner loops of dense linear algebra, on panels aligned to VECTOR_BYTES.
 * dense.c defines each result, to the bit; dense_vector.c reaches the same bits faster.
 */
#ifndef ESN_KERNEL_DENSE_H
#define ESN_KERNEL_DENSE_H

#include "base/memory.h"
#include "kernel/plain_dot.h"

/* Rows are stored in panels, column by column. A block is PANEL columns of a panel. */
enum { PANEL = 8, BLOCK = PANEL * PANEL };

enum { TILE_PANELS = 3, THIN_ROWS = 2 };

/* The products of up to TILE_PANELS panels with one other panel, over `depth` columns. */
typedef struct {
    size_t count, depth;
    const double *left[TILE_PANELS];
    const double *right;
    double *blocks[TILE_PANELS]; /* row i, column j is for row i of `left` and row j of `right` */
} Tile;

/* Reads exactly `count` of each, at any alignment that suits their type. */
typedef double Dot(const double *weights, const void *values, size_t count);

/* Writes `count` values, less their origins, down one column of panels `stride` cells apart. */
typedef void Pack(double *column, size_t stride, const void *values, const double *origins,
                  size_t count);

typedef struct {
    void (*add_products)(const Tile *tile);
    /* Only for values that were float32: their products are exact, so they may be fused. */
    void (*add_exact_products)(const Tile *tile);
    /* For the first THIN_ROWS rows of `right` alone, and into the transposes of the blocks. */
    void (*add_thin_products)(const Tile *tile);
    void (*subtract_products)(const Tile *tile);
    /* Each block B becomes B L^-T. `factor` is the block L, with reciprocals on its diagonal. */
    void (*divide)(const Tile *tile, const double *factor);
    /* From `columns` columns of `panel`, subtracts `block` times the same columns of `factor`. */
    void (*substitute)(double *panel, const double *block, const double *factor, size_t columns);
    /*
     * Both halves of a symmetric product, in one pass over `columns` columns of `panel`. Each
     * column times its one of `values` is added to `sums`, and times `own`, row by row, to its
     * place in `mirrored`.
     */
    void (*add_mirrored)(const double *panel, size_t columns, const double *values,
                         const double *own, double *sums, double *mirrored);
    void (*add)(double *panel, const double *more, size_t columns);
    /* values += factor * more, for any count and any alignment of doubles. */
    void (*add_multiple)(double *values, double factor, const double *more, size_t count);
    /* The same for `count` rows in turn, which lie end to end and are whole panels long. */
    void (*add_multiples)(double *values, const double *factors, const double *rows, size_t count,
                          size_t length);
    /*
     * product = a symmetric matrix * operand, all whole panels long. Each panel's blocks lie row by
     * row, and end with a whole one on the diagonal.
     */
    void (*multiply_symmetric)(double *product, const double *cells, const double *operand,
                               size_t length);
    Pack *pack[2]; /* by Precision */
    Dot *dot[2];
} DenseKernels;

/* Those of cpu_kernel(). */
const DenseKernels *dense_kernels(void);

extern const DenseKernels dense_reference, dense_baseline, dense_avx2, dense_avx512;

#endif

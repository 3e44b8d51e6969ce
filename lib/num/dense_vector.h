/*
 * The vector form of dense.c. The including file defines KERNELS, LANES (doubles in a vector),
 * TILE_COLUMNS (as many as leave TILE_PANELS sums of each in registers), WIDEN and FUSED.
 */
#include "num/dense.h"
#include "num/precision.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef double Vector __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

typedef enum { ADD, ADD_EXACT, SUBTRACT } Update;

INLINE Vector load(const double *cells)
{
    return *(const Vector *)cells;
}

INLINE void store(double *cells, Vector value)
{
    *(Vector *)cells = value;
}

INLINE Vector load_elements(Precision precision, const void *values, size_t index)
{
    if (precision == PRECISION_F64)
        return load((const double *)values + index);
    return WIDEN((const float *)values + index);
}

/* The part of a tile that fits in the registers. */
INLINE void update_part(const Tile *tile, Update update, size_t count, size_t row, size_t column)
{
    Vector sums[TILE_PANELS][TILE_COLUMNS];
    UNROLLED
    for (size_t i = 0; i < count * TILE_COLUMNS; i++)
        sums[i / TILE_COLUMNS][i % TILE_COLUMNS] = (Vector){0};
    for (size_t at = 0; at < tile->depth * PANEL; at += PANEL) {
        Vector left[TILE_PANELS];
        UNROLLED
        for (size_t p = 0; p < count; p++)
            left[p] = load(tile->left[p] + at + row);
        UNROLLED
        for (size_t j = 0; j < TILE_COLUMNS; j++) {
            double right = tile->right[at + column + j];
            UNROLLED
            for (size_t p = 0; p < count; p++)
                sums[p][j] = update == ADD_EXACT ? (Vector)FUSED(left[p], right, sums[p][j])
                                                 : (Vector)(sums[p][j] + left[p] * right);
        }
    }
    UNROLLED
    for (size_t p = 0; p < count; p++) {
        double *cells = tile->blocks[p] + column * PANEL + row;
        UNROLLED
        for (size_t j = 0; j < TILE_COLUMNS; j++, cells += PANEL)
            store(cells, update == SUBTRACT ? load(cells) - sums[p][j] : load(cells) + sums[p][j]);
    }
}

INLINE void update_tile(const Tile *tile, Update update)
{
    for (size_t row = 0; row < PANEL; row += LANES) {
        for (size_t column = 0; column < PANEL; column += TILE_COLUMNS) {
            if (tile->count == 3)
                update_part(tile, update, 3, row, column);
            else if (tile->count == 2)
                update_part(tile, update, 2, row, column);
            else
                update_part(tile, update, 1, row, column);
        }
    }
}

static void add_products(const Tile *tile)
{
    update_tile(tile, ADD);
}

static void add_exact_products(const Tile *tile)
{
    update_tile(tile, ADD_EXACT);
}

static void subtract_products(const Tile *tile)
{
    update_tile(tile, SUBTRACT);
}

static void divide(const Tile *tile, const double *factor)
{
    for (size_t p = 0; p < tile->count; p++) {
        for (double *cells = tile->blocks[p]; cells < tile->blocks[p] + PANEL; cells += LANES) {
            Vector solved[PANEL];
            UNROLLED
            for (size_t j = 0; j < PANEL; j++) {
                Vector value = load(cells + j * PANEL);
                UNROLLED
                for (size_t k = 0; k < j; k++)
                    value -= solved[k] * factor[k * PANEL + j];
                solved[j] = value * factor[j * PANEL + j];
                store(cells + j * PANEL, solved[j]);
            }
        }
    }
}

static void substitute(double *panel, const double *block, const double *factor, size_t columns)
{
    for (size_t row = 0; row < PANEL; row += LANES) {
        Vector solved[PANEL];
        UNROLLED
        for (size_t k = 0; k < PANEL; k++)
            solved[k] = load(block + k * PANEL + row);
        for (size_t at = 0; at < columns * PANEL; at += PANEL) {
            Vector value = load(panel + at + row);
            UNROLLED
            for (size_t k = 0; k < PANEL; k++)
                value -= solved[k] * factor[at + k];
            store(panel + at + row, value);
        }
    }
}

static void add(double *panel, const double *more, size_t columns)
{
    for (size_t at = 0; at < columns * PANEL; at += LANES)
        store(panel + at, load(panel + at) + load(more + at));
}

INLINE void pack(Precision precision, double *column, size_t stride, const void *values,
                 const double *origins, size_t count)
{
    size_t i = 0;
    for (; i + PANEL <= count; i += PANEL, column += stride) {
        UNROLLED
        for (size_t row = 0; row < PANEL; row += LANES)
            store(column + row,
                  load_elements(precision, values, i + row) - load(origins + i + row));
    }
    for (; i < count; i++)
        *column++ = element_get(precision, values, i) - origins[i];
}

INLINE double dot(Precision precision, const double *weights, const void *values, size_t count)
{
    enum { VECTORS = DOT_LANES / LANES };
    Vector sums[VECTORS];
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++)
        sums[v] = (Vector){0};
    size_t i = 0, whole = count / PANEL * PANEL;
    while (i + DOT_LANES <= whole) {
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++, i += LANES)
            sums[v] += load(weights + i) * load_elements(precision, values, i);
    }
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++, i += LANES) {
        if (i < whole)
            sums[v] += load(weights + i) * load_elements(precision, values, i);
    }
    double rest = 0, lanes[LANES];
    for (i = whole; i < count; i++)
        rest += weights[i] * element_get(precision, values, i);
    UNROLLED
    for (size_t half = VECTORS / 2; half > 0; half /= 2) {
        UNROLLED
        for (size_t v = 0; v < half; v++)
            sums[v] += sums[v + half];
    }
    store(lanes, sums[0]);
    UNROLLED
    for (size_t half = LANES / 2; half > 0; half /= 2) {
        UNROLLED
        for (size_t lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    }
    return lanes[0] + rest;
}

#include "num/dense_table.h"

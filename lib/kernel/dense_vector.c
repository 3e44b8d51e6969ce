/* The vector form of dense.c, compiled for each VECTOR_SIZE. */
#include "kernel/dense.h"

/* TILE_COLUMNS is as many as leave TILE_PANELS sums of each in registers. */
#if VECTOR_SIZE == 64
#include <immintrin.h>
#define TILE_COLUMNS 8
#define WIDEN(floats) _mm512_cvtps_pd(_mm256_loadu_ps(floats))
#define FUSED(vector, scalar, sum) _mm512_fmadd_pd(vector, _mm512_set1_pd(scalar), sum)
#elif VECTOR_SIZE == 32
#include <immintrin.h>
#define TILE_COLUMNS 4
#define WIDEN(floats) _mm256_cvtps_pd(_mm_loadu_ps(floats))
#define FUSED(vector, scalar, sum) _mm256_fmadd_pd(vector, _mm256_set1_pd(scalar), sum)
#elif defined __aarch64__
#include <arm_neon.h>
#define TILE_COLUMNS 8
#define WIDEN(floats) ((Vector){(floats)[0], (floats)[1]})
#define FUSED(vector, scalar, sum) vfmaq_n_f64(sum, vector, scalar)
#else
#define TILE_COLUMNS 4
#define WIDEN(floats) ((Vector){(floats)[0], (floats)[1]})
#define FUSED(vector, scalar, sum) ((vector) * (scalar) + (sum))
#endif

enum { LANES = VECTOR_SIZE / sizeof(double) };

typedef double Vector __attribute__((vector_size(VECTOR_SIZE)));
typedef Vector Unaligned __attribute__((aligned(8), may_alias));

/* The right panel streams past the left ones, from a farther cache. */
enum { PREFETCH_CELLS = 32 * PANEL };

typedef enum { ADD, ADD_EXACT, SUBTRACT } Update;

INLINE Vector load(const double *cells)
{
    return *(const Unaligned *)cells;
}

/* Exactly one load, here: the compiler may neither repeat it nor keep an earlier one. */
INLINE Vector load_now(const double *cells)
{
    return *(const volatile Unaligned *)cells;
}

INLINE void store(double *cells, Vector value)
{
    *(Unaligned *)cells = value;
}

INLINE Vector load_elements(Precision precision, const void *values, size_t index)
{
    if (precision == PRECISION_F64)
        return load((const double *)values + index);
    return WIDEN((const float *)values + index);
}

INLINE Vector multiply_add(Update update, Vector left, double right, Vector sum)
{
    if (update == ADD_EXACT)
        return FUSED(left, right, sum);
    return sum + left * right;
}

/* The part of a tile that fits in the registers. */
INLINE void update_part(const Tile *tile, Update update, size_t count, size_t row, size_t column)
{
    Vector sums[TILE_PANELS][TILE_COLUMNS];
    UNROLLED
    for (size_t p = 0; p < count; p++) {
        UNROLLED
        for (size_t j = 0; j < TILE_COLUMNS; j++) {
            sums[p][j] = (Vector){0};
            __builtin_prefetch(tile->blocks[p] + (column + j) * PANEL, 1);
        }
    }
    for (size_t at = 0; at < tile->depth * PANEL; at += PANEL) {
        Vector left[TILE_PANELS];
        __builtin_prefetch(tile->right + at + PREFETCH_CELLS);
        UNROLLED
        for (size_t p = 0; p < count; p++)
            left[p] = load(tile->left[p] + at + row);
        UNROLLED
        for (size_t j = 0; j < TILE_COLUMNS; j++) {
            double right = tile->right[at + column + j];
            UNROLLED
            for (size_t p = 0; p < count; p++) {
                /* An unfused product needs a register, and a spilled sum would halve the speed. */
                if (TILE_COLUMNS < PANEL && update != ADD_EXACT && p == TILE_PANELS - 1)
                    left[p] = load_now(tile->left[p] + at + row);
                sums[p][j] = multiply_add(update, left[p], right, sums[p][j]);
            }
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

static void add_thin_products(const Tile *tile)
{
    /* A short tile repeats its last panel, so that there is one loop for every count. */
    const double *left[TILE_PANELS];
    for (size_t p = 0; p < TILE_PANELS; p++)
        left[p] = tile->left[p < tile->count ? p : tile->count - 1];
    for (size_t row = 0; row < PANEL; row += LANES) {
        Vector sums[TILE_PANELS * THIN_ROWS] = {{0}};
        for (size_t at = 0; at < tile->depth * PANEL; at += PANEL) {
            UNROLLED
            for (size_t i = 0; i < TILE_PANELS * THIN_ROWS; i++)
                sums[i] += load(left[i / THIN_ROWS] + at + row) * tile->right[at + i % THIN_ROWS];
        }
        UNROLLED
        for (size_t i = 0; i < TILE_PANELS * THIN_ROWS; i++)
            for (size_t lane = 0; i / THIN_ROWS < tile->count && lane < LANES; lane++)
                tile->blocks[i / THIN_ROWS][(row + lane) * PANEL + i % THIN_ROWS] += sums[i][lane];
    }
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

static void add_multiple(double *values, double factor, const double *more, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store(values + i, load(values + i) + load(more + i) * factor);
    for (; i < count; i++)
        values[i] += more[i] * factor;
}

static void add_multiples(double *restrict values, const double *restrict factors,
                          const double *restrict rows, size_t count, size_t length)
{
    enum { TOGETHER = 4 };
    for (; count >= TOGETHER; count -= TOGETHER, factors += TOGETHER, rows += TOGETHER * length) {
        for (size_t at = 0; at < length; at += LANES) {
            Vector sum = load(values + at);
            UNROLLED
            for (size_t i = 0; i < TOGETHER; i++)
                sum += load(rows + i * length + at) * factors[i];
            store(values + at, sum);
        }
    }
    for (size_t i = 0; i < count; i++)
        add_multiple(values, factors[i], rows + i * length, length);
}

INLINE void add_pairs(double *restrict sums, const double *restrict terms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] = terms[2 * i] + terms[2 * i + 1];
}

/* As many rows of a panel as leave their sums in registers. */
INLINE void multiply_rows(double *restrict product, const double *restrict cells,
                          const double *restrict operand, size_t row, double *restrict lanes)
{
    enum { ACROSS = PANEL / LANES };
    Vector sums[PANEL] = {{0}};
    double down[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        down[i] = operand[row + i];
    for (size_t column = 0; column <= row; column += PANEL, cells += BLOCK) {
        UNROLLED
        for (size_t i = 0; i < LANES; i++)
            __builtin_prefetch(cells + i * PANEL + PREFETCH_CELLS);
        UNROLLED
        for (size_t v = 0; v < ACROSS; v++) {
            size_t at = column + v * LANES;
            Vector across = load(operand + at), sum = load(product + at);
            UNROLLED
            for (size_t i = 0; i < LANES; i++) {
                Vector value = load_now(cells + i * PANEL + v * LANES);
                sums[i * ACROSS + v] += value * across;
                sum += value * down[i];
            }
            store(product + at, sum);
        }
    }
    UNROLLED
    for (size_t i = 0; i < PANEL; i++)
        store(lanes + i * LANES, sums[i]);
}

static void multiply_symmetric(double *product, const double *cells, const double *operand,
                               size_t length)
{
    for (size_t top = 0; top < length; top += PANEL, cells += top * PANEL) {
        double lanes[BLOCK], halves[BLOCK / 2], quarters[BLOCK / 4];
        for (size_t row = 0; row < PANEL; row += LANES)
            multiply_rows(product, cells + row * PANEL, operand, top + row, lanes + row * PANEL);
        add_pairs(halves, lanes, BLOCK / 2);
        add_pairs(quarters, halves, BLOCK / 4);
        /* This overwrites what the block on the diagonal added a second time. */
        add_pairs(product + top, quarters, PANEL);
    }
}

INLINE void pack(Precision precision, double *column, size_t stride, const void *values,
                 const double *origins, size_t count)
{
    size_t i = 0;
    for (; i + PANEL <= count; i += PANEL, column += stride) {
        /* One line in each of many panels is a pattern that the hardware does not foresee. */
        __builtin_prefetch(column + 2 * PANEL, 1);
        UNROLLED
        for (size_t row = 0; row < PANEL; row += LANES)
            store(column + row,
                  load_elements(precision, values, i + row) - load(origins + i + row));
    }
    for (; i < count; i++)
        *column++ = element_get(precision, values, i) - origins[i];
}

INLINE size_t without_top_bit(size_t index)
{
    return index - (index >= 8 ? 8 : index >= 4 ? 4 : index >= 2 ? 2 : 1);
}

INLINE Vector weigh(Precision precision, const double *weights, const void *values, size_t index)
{
    return load(weights + index) * load_elements(precision, values, index);
}

INLINE double dot(Precision precision, const double *weights, const void *values, size_t count)
{
    enum { VECTORS = DOT_LANES / LANES };
    Vector sums[VECTORS];
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++)
        sums[v] = (Vector){0};
    size_t i = 0, whole = count / DOT_GROUP * DOT_GROUP;
    for (; i + DOT_LANES <= whole; i += DOT_LANES) {
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] += weigh(precision, weights, values, i + v * LANES);
    }
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        if (i + v * LANES < whole)
            sums[v] += weigh(precision, weights, values, i + v * LANES);
    }
    double rest = 0, lanes[LANES];
    for (i = whole; i < count; i++)
        rest += weights[i] * element_get(precision, values, i);
    /* The reference's halving, as one loop that the compiler can unroll. */
    UNROLLED
    for (size_t v = VECTORS - 1; v > 0; v--)
        sums[without_top_bit(v)] += sums[v];
    store(lanes, sums[0]);
    UNROLLED
    for (size_t lane = LANES - 1; lane > 0; lane--)
        lanes[without_top_bit(lane)] += lanes[lane];
    return lanes[0] + rest;
}

#include "kernel/dense_table.inc"

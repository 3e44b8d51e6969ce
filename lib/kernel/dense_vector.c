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

/* Narrow vectors pass over a tile several times, so they take what stays in the nearest cache. */
enum { STRETCH_CELLS = 64 * PANEL };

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

/* What fits in the registers: a few vectors of a tile's rows, by TILE_COLUMNS of its columns. */
typedef struct {
    size_t first, column; /* `first` counts vectors down the panels */
    size_t start, end;    /* a stretch of the depth, in cells */
    const double *ahead;  /* a panel to fetch meanwhile */
    Vector *carried;      /* the sums, from one stretch to the next */
} Part;

INLINE void update_part(const Tile *tile, Update update, size_t count, Part part)
{
    const double *left[TILE_PANELS];
    double *cells[TILE_PANELS];
    Vector sums[TILE_PANELS * TILE_COLUMNS];
    UNROLLED
    for (size_t v = 0; v < count; v++) {
        size_t row = (part.first + v) * LANES;
        left[v] = tile->left[row / PANEL] + row % PANEL;
        cells[v] = tile->blocks[row / PANEL] + part.column * PANEL + row % PANEL;
    }
    UNROLLED
    for (size_t i = 0; i < count * TILE_COLUMNS; i++) {
        sums[i] = part.start > 0 ? part.carried[i] : (Vector){0};
        if (part.start == 0)
            __builtin_prefetch(cells[i % count] + i / count * PANEL, 1);
    }
    for (size_t at = part.start; at < part.end; at += PANEL) {
        __builtin_prefetch(part.ahead + at);
        UNROLLED
        for (size_t i = 0; i < count * TILE_COLUMNS; i++)
            sums[i] = multiply_add(update, load(left[i % count] + at),
                                   tile->right[at + part.column + i / count], sums[i]);
    }
    UNROLLED
    for (size_t i = 0; i < count * TILE_COLUMNS; i++) {
        double *cell = cells[i % count] + i / count * PANEL;
        if (part.end < tile->depth * PANEL)
            part.carried[i] = sums[i];
        else
            store(cell, update == SUBTRACT ? load(cell) - sums[i] : load(cell) + sums[i]);
    }
}

/* Each of the first parts fetches another panel for the next stretch. */
INLINE void update_stretch(const Tile *tile, Update update, Part part)
{
    /* A product that is not fused needs a register too, and of 16 there is none left. */
    size_t most = TILE_COLUMNS == 4 && update != ADD_EXACT ? 2 : TILE_PANELS;
    size_t vectors = tile->count * PANEL / LANES, turn = 0;
    for (part.first = 0; part.first < vectors; part.first += most) {
        size_t count = min_size(vectors - part.first, most);
        for (part.column = 0; part.column < PANEL; part.column += TILE_COLUMNS, turn++) {
            part.ahead = turn > 0 && turn <= tile->count ? tile->left[turn - 1] + STRETCH_CELLS
                                                         : tile->right + PREFETCH_CELLS;
            if (count == 3)
                update_part(tile, update, 3, part);
            else if (count == 2)
                update_part(tile, update, 2, part);
            else
                update_part(tile, update, 1, part);
            part.carried += count * TILE_COLUMNS;
        }
    }
}

INLINE void update_tile(const Tile *tile, Update update)
{
    Vector carried[TILE_PANELS * BLOCK / LANES];
    size_t depth = tile->depth * PANEL;
    Part part = {.carried = carried};
    do {
        part.start = part.end;
        part.end = VECTOR_SIZE == 64 ? depth : min_size(part.start + STRETCH_CELLS, depth);
        update_stretch(tile, update, part);
    } while (part.end < depth);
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

static void add_mirrored(const double *panel, size_t columns, const double *values,
                         const double *own, double *sums, double *mirrored)
{
    for (size_t row = 0; row < PANEL; row += LANES) {
        Vector sum = load(sums + row), factors = load(own + row);
        for (size_t column = 0, at = row; column < columns; column++, at += PANEL) {
            __builtin_prefetch(panel + at + PREFETCH_CELLS);
            Vector cells = load(panel + at);
            sum += cells * values[column];
            store(mirrored + at, load(mirrored + at) + cells * factors);
        }
        store(sums + row, sum);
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

#include "num/cholesky.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "kernel/dense.h"

/* Panels of columns that stay in cache while the rows below pass by. No result depends on it. */
enum { STRIP_PANELS = 8 * TILE_PANELS };

typedef struct {
    Triangle *system;
    const DenseKernels *kernels;
    size_t strip, strip_end;
} Factoring;

/* For the blocks of panels [row, row_end) in `column`, with all the columns before it. */
static Tile tile_at(const Triangle *system, size_t row, size_t row_end, size_t column)
{
    Tile tile = {
        .count = row_end - row, .depth = column * PANEL, .right = triangle_panel(system, column)};
    for (size_t p = 0; p < tile.count; p++) {
        double *panel = triangle_panel(system, row + p);
        tile.left[p] = panel;
        tile.blocks[p] = panel + column * BLOCK;
    }
    return tile;
}

/* Rows from `used` on are padding, and get zeros. */
static bool factor_block(double *block, size_t used)
{
    for (size_t j = 0; j < PANEL; j++) {
        double *column = block + j * PANEL;
        if (j < used && !(column[j] >= DBL_MIN && column[j] <= DBL_MAX))
            return false;
        column[j] = j < used ? 1 / sqrt(column[j]) : 0;
        for (size_t i = j + 1; i < PANEL; i++)
            column[i] *= column[j];
        for (size_t k = j + 1; k < PANEL; k++)
            for (size_t i = k; i < PANEL; i++)
                block[k * PANEL + i] -= column[i] * column[k];
    }
    return true;
}

/* Finishes the strip's columns in up to TILE_PANELS panels of rows, given all the rows above. */
static bool factor_rows(const Factoring *job, size_t row, size_t row_end)
{
    const Triangle *system = job->system;
    for (size_t column = job->strip; column < min_size(job->strip_end, row_end); column++) {
        double *diagonal = triangle_panel(system, column) + column * BLOCK;
        Tile tile = tile_at(system, max_size(row, column), row_end, column);
        job->kernels->subtract_products(&tile);
        if (column >= row) {
            if (!factor_block(diagonal, system->size - column * PANEL))
                return false;
            tile = tile_at(system, column + 1, row_end, column);
        }
        job->kernels->divide(&tile, diagonal);
    }
    return true;
}

static void factor_below_strip(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const Factoring *job = context;
    size_t row = job->strip_end + index * TILE_PANELS;
    factor_rows(job, row, min_size(row + TILE_PANELS, triangle_panel_count(job->system)));
}

bool cholesky_factor(Triangle *system, Pool *pool, const Reporter *reporter)
{
    Factoring job = {.system = system, .kernels = dense_kernels()};
    size_t end = panels_for(system->size);
    for (job.strip = 0; job.strip < end; job.strip = job.strip_end) {
        job.strip_end = min_size(job.strip + STRIP_PANELS, end);
        for (size_t row = job.strip; row < job.strip_end; row += TILE_PANELS)
            if (!factor_rows(&job, row, min_size(row + TILE_PANELS, job.strip_end)))
                return false;
        size_t below = triangle_panel_count(system) - job.strip_end;
        pool_run(pool, factor_below_strip, &job, (below + TILE_PANELS - 1) / TILE_PANELS);
        double share = (double)job.strip_end / (double)end;
        report_progress(reporter, "solving", share * share * (3 - 2 * share), 1);
    }
    return true;
}

static void substitute_block(double *restrict block, const double *restrict factor)
{
    for (size_t j = PANEL; j-- > 0;) {
        double solved[PANEL];
        for (size_t i = 0; i < PANEL; i++)
            solved[i] = block[j * PANEL + i] *= factor[j * PANEL + j];
        for (size_t k = 0; k < j; k++)
            for (size_t i = 0; i < PANEL; i++)
                block[k * PANEL + i] -= solved[i] * factor[k * PANEL + j];
    }
}

static void substitute_panel(const Triangle *system, double *sides)
{
    const DenseKernels *kernels = dense_kernels();
    for (size_t row = panels_for(system->size); row-- > 0;) {
        const double *factor = triangle_panel(system, row);
        substitute_block(sides + row * BLOCK, factor + row * BLOCK);
        kernels->substitute(sides, sides + row * BLOCK, factor, row * PANEL);
    }
}

void cholesky_substitute(Triangle *system)
{
    for (size_t panel = panels_for(system->size); panel < triangle_panel_count(system); panel++)
        substitute_panel(system, triangle_panel(system, panel));
}

void cholesky_solve(const Triangle *system, double *sides)
{
    const DenseKernels *kernels = dense_kernels();
    for (size_t column = 0; column < panels_for(system->size); column++) {
        Tile tile = {.count = 1,
                     .depth = column * PANEL,
                     .left = {sides},
                     .right = triangle_panel(system, column),
                     .blocks = {sides + column * BLOCK}};
        kernels->subtract_products(&tile);
        kernels->divide(&tile, tile.right + column * BLOCK);
    }
    substitute_panel(system, sides);
}

#include "num/least_squares.h"

#include "base/memory.h"
#include "kernel/dense.h"
#include "num/cholesky.h"

enum { BATCH_SAMPLES = 64, PANEL_CELLS = BATCH_SAMPLES * PANEL };

static size_t batch_cells(size_t features, size_t targets)
{
    return (panels_for(features) + panels_for(targets)) * PANEL_CELLS;
}

double least_squares_bytes(size_t features, size_t targets)
{
    return triangle_bytes(features, targets) +
           (double)(batch_cells(features, targets) * sizeof(double));
}

bool least_squares_open(LeastSquares *problem, size_t features, size_t targets, Error *error)
{
    problem->batch = allocate_vectors(batch_cells(features, targets), sizeof(double), error);
    return problem->batch && triangle_allocate(&problem->system, features, targets, error);
}

void least_squares_close(LeastSquares *problem)
{
    triangle_free(&problem->system);
    free(problem->batch);
}

double *least_squares_feature(const LeastSquares *problem, size_t feature)
{
    return problem->batch + feature / PANEL * PANEL_CELLS + problem->samples * PANEL +
           feature % PANEL;
}

double *least_squares_target(const LeastSquares *problem, size_t target)
{
    return least_squares_feature(problem, round_up(problem->system.size, PANEL) + target);
}

static void add_batch(LeastSquares *problem)
{
    const Triangle *system = &problem->system;
    const DenseKernels *kernels = dense_kernels();
    size_t panels = triangle_panel_count(system);
    for (size_t row = 0; row < panels; row += TILE_PANELS) {
        size_t end = min_size(row + TILE_PANELS, panels);
        for (size_t column = 0; column < min_size(end, panels_for(system->size)); column++) {
            Tile tile = {.depth = BATCH_SAMPLES, .right = problem->batch + column * PANEL_CELLS};
            for (size_t panel = max_size(row, column); panel < end; panel++, tile.count++) {
                tile.left[tile.count] = problem->batch + panel * PANEL_CELLS;
                tile.blocks[tile.count] = triangle_panel(system, panel) + column * BLOCK;
            }
            kernels->add_products(&tile);
        }
    }
    memset(problem->batch, 0, panels * PANEL_CELLS * sizeof *problem->batch);
    problem->samples = 0;
}

void least_squares_next(LeastSquares *problem)
{
    if (++problem->samples == BATCH_SAMPLES)
        add_batch(problem);
}

void least_squares_penalise(LeastSquares *problem, size_t features, double share)
{
    add_batch(problem);
    double trace = 0;
    for (size_t i = 0; i < features; i++)
        trace += *triangle_at(&problem->system, i, i);
    for (size_t i = 0; i < features; i++)
        *triangle_at(&problem->system, i, i) += share * trace / (double)features;
}

bool least_squares_solve(LeastSquares *problem, const Reporter *reporter)
{
    add_batch(problem);
    if (!cholesky_factor(&problem->system, NULL, reporter))
        return false;
    cholesky_substitute(&problem->system);
    return true;
}

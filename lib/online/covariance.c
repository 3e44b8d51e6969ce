#include "online/covariance.h"

#include <math.h>

#include "base/arena.h"

/* More would be subtracted faster, but slow every product. Checkpoints have room for so many. */
enum { MOST_LOSSES = 24 };

size_t covariance_losses_bytes(size_t size)
{
    return sizeof(Losses) + MOST_LOSSES * round_up(size, PANEL) * sizeof(double);
}

double covariance_bytes(size_t size)
{
    return triangle_bytes(size, 0) + (double)covariance_losses_bytes(size);
}

static void set_unit_diagonal(Covariance *covariance)
{
    for (size_t i = 0; i < covariance->triangle.size; i++)
        *triangle_at(&covariance->triangle, i, i) = 1;
}

bool covariance_open(Covariance *covariance, size_t size, void *losses, Error *error)
{
    size_t length = round_up(size, PANEL);
    *covariance = (Covariance){.kernels = dense_kernels(), .length = length, .losses = losses};
    covariance->panels = cells_allocate(MOST_LOSSES * length, error);
    if (!covariance->panels || !triangle_allocate(&covariance->triangle, size, 0, error))
        return false;
    set_unit_diagonal(covariance); /* the rest is zero, and takes no memory until it is used */
    return true;
}

void covariance_close(Covariance *covariance)
{
    triangle_free(&covariance->triangle);
    cells_free(covariance->panels);
}

static double *loss_at(const Covariance *covariance, size_t index)
{
    return covariance->losses->rows + index * covariance->length;
}

/* `column` is not beyond the row's block on the diagonal. */
INLINE double *cell_at(const Covariance *covariance, size_t row, size_t column)
{
    return triangle_panel(&covariance->triangle, row / PANEL) + column / PANEL * BLOCK +
           row % PANEL * PANEL + column % PANEL;
}

static void subtract_losses(Covariance *covariance)
{
    size_t count = (size_t)covariance->losses->count;
    for (size_t top = 0; top < covariance->length; top += PANEL) {
        double *panel = covariance->panels + top * count;
        for (size_t i = 0; i < count; i++)
            memcpy(panel + i * PANEL, loss_at(covariance, i) + top, PANEL * sizeof(double));
        Tile tile = {.depth = count, .right = panel};
        for (size_t column = 0; column <= top; column += PANEL) {
            tile.left[tile.count] = covariance->panels + column * count;
            tile.blocks[tile.count++] = cell_at(covariance, top, column);
            if (tile.count == TILE_PANELS || column == top) {
                covariance->kernels->subtract_products(&tile);
                tile.count = 0;
            }
        }
    }
    covariance->losses->count = 0;
}

void covariance_set_identity(Covariance *covariance)
{
    covariance->losses->count = 0;
    triangle_clear(&covariance->triangle);
    set_unit_diagonal(covariance);
}

void covariance_scale(Covariance *covariance, double factor)
{
    subtract_losses(covariance);
    const Triangle *triangle = &covariance->triangle;
    const double *end = triangle_panel(triangle, triangle_panel_count(triangle));
    /* Cells between weights that no longer meet fade, and would become slow subnormals. */
    for (double *cell = triangle->cells; cell < end; cell++)
        *cell = fabs(*cell) < 0x1p-200 ? 0 : *cell * factor;
}

void covariance_add_to_diagonal(Covariance *covariance, size_t index, double more)
{
    *cell_at(covariance, index, index) += more;
}

double covariance_multiply(const Covariance *covariance, const double *operand, double *result)
{
    const DenseKernels *kernels = covariance->kernels;
    size_t count = (size_t)covariance->losses->count, length = covariance->length;
    double factors[MOST_LOSSES];
    kernels->multiply_symmetric(result, covariance->triangle.cells, operand, length);
    for (size_t i = 0; i < count; i++)
        factors[i] = -kernels->dot[PRECISION_F64](loss_at(covariance, i), operand, length);
    kernels->add_multiples(result, factors, loss_at(covariance, 0), count, length);
    return kernels->dot[PRECISION_F64](result, operand, length);
}

void covariance_column(const Covariance *covariance, size_t index, double *column)
{
    size_t count = (size_t)covariance->losses->count, length = covariance->length, top = 0;
    for (; top <= index; top += PANEL)
        memcpy(column + top, cell_at(covariance, index, top), PANEL * sizeof(double));
    for (; top < length; top += PANEL) {
        const double *cells = cell_at(covariance, top, index);
        UNROLLED
        for (size_t i = 0; i < PANEL; i++)
            column[top + i] = cells[i * PANEL];
    }
    double factors[MOST_LOSSES];
    for (size_t i = 0; i < count; i++)
        factors[i] = -loss_at(covariance, i)[index];
    covariance->kernels->add_multiples(column, factors, loss_at(covariance, 0), count, length);
}

void covariance_shrink(Covariance *covariance, double factor, const double *vector)
{
    /* Both sides take the root, so that the blocks on the diagonal stay symmetric to the bit. */
    double *loss = loss_at(covariance, (size_t)covariance->losses->count++);
    memset(loss, 0, covariance->length * sizeof(double));
    covariance->kernels->add_multiple(loss, sqrt(factor), vector, covariance->length);
    if (covariance->losses->count == MOST_LOSSES)
        subtract_losses(covariance);
}

void covariance_store(const Covariance *covariance, double *cells)
{
    for (size_t row = 0; row < covariance->triangle.size; row++)
        for (size_t column = 0; column <= row; column++)
            *cells++ = *cell_at(covariance, row, column);
}

bool covariance_restore(Covariance *covariance, const char *cells, const char *losses)
{
    for (size_t row = 0; row < covariance->triangle.size; row++) {
        for (size_t column = 0; column <= row; column++, cells += sizeof(double)) {
            memcpy(cell_at(covariance, row, column), cells, sizeof(double));
            if (column / PANEL == row / PANEL)
                memcpy(cell_at(covariance, column, row), cells, sizeof(double));
        }
    }
    if (losses)
        memcpy(covariance->losses, losses, covariance_losses_bytes(covariance->triangle.size));
    double count = covariance->losses->count;
    return count >= 0 && count < MOST_LOSSES && count == floor(count);
}

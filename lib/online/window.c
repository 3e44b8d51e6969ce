#include "online/window.h"

#include <math.h>

#include "num/cholesky.h"

/* A row that counts for nothing, but leaves room for products. */
#define MOST_NOISE 1e100
/* A shift that is as good as unknown, but does not drown the noise in rounding. */
#define MOST_SHIFT 1e8

size_t window_state_bytes(WindowShape shape)
{
    return sizeof(WindowState) + shape.rows * (2 + shape.length) * sizeof(double);
}

double window_bytes(WindowShape shape)
{
    return triangle_bytes(shape.rows, 0) + triangle_bytes(shape.rows, 1);
}

double window_multiplications(WindowShape shape)
{
    double rows = (double)shape.rows;
    return rows * rows * rows / 6 + 2 * rows * (double)shape.length;
}

static double *shifts_of(const Window *window)
{
    return window->state->values + window->shape.rows;
}

static double *row_at(const Window *window, size_t slot)
{
    return shifts_of(window) + window->shape.rows + slot * window->shape.length;
}

static void clear(Window *window)
{
    memset(shifts_of(window), 0, window->shape.rows * (1 + window->shape.length) * sizeof(double));
    for (size_t slot = 0; slot < window->shape.rows; slot++)
        window->state->values[slot] = MOST_NOISE;
    triangle_clear(&window->products);
}

bool window_open(Window *window, WindowShape shape, void *state, double information, Error *error)
{
    *window = (Window){shape, state, .factors = allocate(shape.rows, sizeof(double), error)};
    if (!window->factors || !triangle_allocate(&window->products, shape.rows, 0, error) ||
        !triangle_allocate(&window->system, shape.rows, 1, error))
        return false;
    window->state->information = information;
    clear(window);
    return true;
}

void window_close(Window *window)
{
    triangle_free(&window->products);
    triangle_free(&window->system);
    free(window->factors);
}

void window_forget(Window *window, double forget, double prior)
{
    WindowState *state = window->state;
    state->information = prior + (state->information - prior) * forget;
    for (double *noise = state->values; noise < state->values + window->shape.rows; noise++)
        *noise = *noise < MOST_NOISE * forget ? *noise / forget : MOST_NOISE;
}

void window_shift(Window *window, double variance)
{
    size_t rows = window->shape.rows;
    for (size_t older = 0; older < rows - 1; older++) {
        double *shift = shifts_of(window) + ((size_t)window->state->next + older) % rows;
        *shift = fmin(*shift + variance, MOST_SHIFT);
    }
}

/* Two rows share every shift that came after both. */
static void add_shifts(Window *window)
{
    const double *shifts = shifts_of(window);
    for (size_t i = 0; i < window->shape.rows; i++)
        for (size_t j = 0; shifts[i] > 0 && j <= i; j++)
            *triangle_at(&window->system, i, j) +=
                window->state->information * (shifts[i] < shifts[j] ? shifts[i] : shifts[j]);
}

static void multiply_by_rows(Window *window, size_t slot, size_t count)
{
    Dot *dot = dense_kernels()->dot[PRECISION_F64];
    for (size_t other = 0; other < count; other++)
        *triangle_at(&window->products, max_size(slot, other), min_size(slot, other)) =
            dot(row_at(window, slot), row_at(window, other), window->shape.length);
}

/* Leaves that column of the system's inverse in its extra row. */
static bool invert_column(Window *window, size_t slot)
{
    Triangle *system = &window->system;
    size_t rows = window->shape.rows;
    memcpy(system->cells, window->products.cells, (size_t)triangle_bytes(rows, 0));
    triangle_clear_extra(system);
    for (size_t i = 0; i < rows; i++)
        *triangle_at(system, i, i) += window->state->information * window->state->values[i];
    add_shifts(window);
    *triangle_extra_at(system, 0, slot) = 1;
    if (!cholesky_factor(system, NULL, NULL))
        return false;
    cholesky_substitute(system);
    return true;
}

double window_add(Window *window, const double *row, double noise, double *gain)
{
    WindowState *state = window->state;
    size_t rows = window->shape.rows, length = window->shape.length, slot = (size_t)state->next;
    state->next = (double)((slot + 1) % rows);
    state->values[slot] = noise;
    shifts_of(window)[slot] = 0;
    memcpy(row_at(window, slot), row, length * sizeof(double));
    multiply_by_rows(window, slot, rows);
    memset(gain, 0, length * sizeof(double));
    double variance = invert_column(window, slot)
                          ? 1 / (state->information * *triangle_extra_at(&window->system, 0, slot))
                          : 0;
    if (!(variance > 0 && isfinite(variance))) {
        clear(window);
        return 0;
    }
    for (size_t i = 0; i < rows; i++)
        window->factors[i] = variance * *triangle_extra_at(&window->system, 0, i);
    dense_kernels()->add_multiples(gain, window->factors, row_at(window, 0), rows, length);
    return variance;
}

bool window_restore(Window *window, const void *saved)
{
    const WindowState *state = memcpy(window->state, saved, window_state_bytes(window->shape));
    size_t rows = window->shape.rows;
    bool sound = state->information > 0 && state->next >= 0 && state->next < (double)rows &&
                 state->next == floor(state->next);
    for (size_t slot = 0; slot < rows; slot++) {
        sound &= state->values[slot] > 0 && shifts_of(window)[slot] >= 0;
        multiply_by_rows(window, slot, slot + 1);
    }
    return sound;
}

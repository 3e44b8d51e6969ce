/* A covariance and a window against their definitions, and the same bytes on every kernel. */
#include <math.h>

#include "base/cpu.h"
#include "check.h"
#include "num/random.h"
#include "online/covariance.h"
#include "online/window.h"

enum { MOST = 48, STEPS = 70, WINDOW_ROWS = 16, SHIFTED_AT = 40 };

typedef double Results[STEPS][MOST];

static Error error;

static void draw(Random *random, double *vector, size_t size)
{
    for (size_t i = 0; i < size; i++)
        vector[i] = random_normal(random);
}

static double plain_dot(const double *left, const double *right)
{
    double sum = 0;
    for (size_t i = 0; i < MOST; i++)
        sum += left[i] * right[i];
    return sum;
}

static void run_covariance(size_t size, Results results)
{
    Covariance covariance;
    void *losses = allocate(1, covariance_losses_bytes(size), &error);
    REQUIRE(losses && covariance_open(&covariance, size, losses, &error));
    double plain[MOST][MOST] = {{0}}, row[MOST] = {0}, column[MOST];
    for (size_t i = 0; i < size; i++)
        plain[i][i] = 1;
    Random random;
    random_start(&random, size, "rows");
    for (size_t step = 0; step < STEPS; step++) {
        double *gain = results[step], growth = step == 30 ? 3 : 1;
        size_t turn = step % size;
        draw(&random, row, size);
        covariance_add_to_diagonal(&covariance, turn, 0.5);
        plain[turn][turn] += 0.5;
        double spread = covariance_multiply(&covariance, row, gain);
        covariance_column(&covariance, turn, column);
        CHECK(fabs(spread - plain_dot(row, gain)) < 1e-12);
        for (size_t i = 0; i < size; i++) {
            CHECK(fabs(gain[i] - plain_dot(plain[i], row)) < 1e-12);
            CHECK(fabs(column[i] - plain[i][turn]) < 1e-12);
            for (size_t j = 0; j < size; j++)
                plain[i][j] = growth * (plain[i][j] - gain[i] * gain[j] / (spread + 1));
        }
        covariance_shrink(&covariance, 1 / (spread + 1), gain);
        if (growth > 1)
            covariance_scale(&covariance, growth);
    }
    covariance_close(&covariance);
    free(losses);
}

/*
 * The gain solves (information + the older rows' weighted outer products) gain = row. Rows before
 * the shift also share one unknown offset, with a variance of 4.
 */
static void run_window(size_t size, Results results)
{
    Window window;
    WindowShape shape = {WINDOW_ROWS, round_up(size, PANEL)};
    void *state = allocate(1, window_state_bytes(shape), &error);
    REQUIRE(state && window_open(&window, shape, state, 5, &error));
    double rows[STEPS][MOST] = {{0}}, noises[STEPS];
    Random random;
    random_start(&random, size, "rows");
    for (size_t step = 0; step < STEPS; step++) {
        double *gain = results[step], information = 2 + 3 * pow(0.8, (double)step + 1);
        draw(&random, rows[step], size);
        noises[step] = (double)(1 + step % 3);
        window_forget(&window, 0.8, 2);
        double variance = window_add(&window, rows[step], noises[step], gain);
        CHECK(fabs(variance - noises[step] - plain_dot(rows[step], gain)) < 1e-11);
        if (step == SHIFTED_AT)
            window_shift(&window, 4);
        size_t first = step < WINDOW_ROWS ? 0 : step + 1 - WINDOW_ROWS;
        size_t shifted = step > SHIFTED_AT ? SHIFTED_AT : 0;
        double weights[STEPS], fits[STEPS], offset = 0, total = 1.0 / 4;
        for (size_t k = first; k < step; k++) {
            weights[k] = pow(0.8, (double)(step - k)) / noises[k];
            fits[k] = plain_dot(rows[k], gain);
            offset += k < shifted ? weights[k] * fits[k] : 0;
            total += k < shifted ? weights[k] : 0;
        }
        for (size_t i = 0; i < size; i++) {
            double sum = information * gain[i];
            for (size_t k = first; k < step; k++)
                sum += rows[k][i] * weights[k] * (fits[k] - (k < shifted ? offset / total : 0));
            CHECK(fabs(sum - rows[step][i]) < 1e-11);
        }
    }
    window_close(&window);
    free(state);
}

static void on_every_kernel(void (*run)(size_t, Results), size_t size)
{
    Results reference = {{0}};
    cpu_force(KERNEL_REFERENCE);
    run(size, reference);
    for (Kernel kernel = 0; kernel < KERNEL_COUNT && checks_have_kernel(kernel); kernel++) {
        Results results = {{0}};
        cpu_force(kernel);
        run(size, results);
        CHECK(memcmp((void *)results, (void *)reference, sizeof results) == 0);
    }
}

int main(void)
{
    for (size_t size = 1; size <= MOST; size += 3) {
        on_every_kernel(run_covariance, size);
        on_every_kernel(run_window, size);
    }
    return checks_finish();
}

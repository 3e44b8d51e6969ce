/*
 * The measurements that are too fine for Python. Each prints numbers on one line.
 *
 *   probe gram UNITS           GFLOP/s of the FMA peak and the Gram update: one core, then two
 *   probe step UNITS           seconds a row for esn-apply's arithmetic alone, with --taps 0
 *   probe pipe                 GB/s through a pipe between two processes
 *   probe live COMMAND...      median microseconds: to its first answer, a round trip, and cat's
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "cli/signals.h"
#include "fit/sums.h"
#include "num/random.h"
#include "reservoir/generate.h"
#include "reservoir/reservoir.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    CHAINS = 12,
    PEAK_LOOPS = 300000,
    PEAK_TASKS = 64,
    ROUNDS = 25,
    STARTS = 201,
    TRIPS = 20001
};
enum { DISTINCT_ROWS = 4096, LEAD_ROWS = 512 };

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    (void)fprintf(stderr, "probe: %s failed\n", what);
    exit(1);
}

/* Independent chains of fused multiply-adds in registers; gives the operations done. */
#define FMA_CHAINS(Vector, fused, held)                                                            \
    Vector sums[CHAINS] = {0}, factor = {0};                                                       \
    for (int loop = 0; loop < PEAK_LOOPS; loop++) {                                                \
        _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++)                                  \
        {                                                                                          \
            sums[i] = fused;                                                                       \
            __asm__ volatile("" : held(sums[i]), held(factor));                                    \
        }                                                                                          \
    }                                                                                              \
    return 2.0 * CHAINS * PEAK_LOOPS * sizeof(Vector) / sizeof(double)

#ifdef __x86_64__
__attribute__((target("avx512f"))) static double chains_avx512(void)
{
    FMA_CHAINS(__m512d, _mm512_fmadd_pd(factor, factor, sums[i]), "+v");
}

__attribute__((target("avx2,fma"))) static double chains_avx2(void)
{
    FMA_CHAINS(__m256d, _mm256_fmadd_pd(factor, factor, sums[i]), "+x");
}

static double fma_chains(void)
{
    require(cpu_kernel() >= KERNEL_AVX2, "finding FMA");
    return cpu_kernel() == KERNEL_AVX512 ? chains_avx512() : chains_avx2();
}
#else
#include <arm_neon.h>

static double fma_chains(void)
{
    FMA_CHAINS(float64x2_t, vfmaq_f64(sums[i], factor, factor), "+w");
}
#endif

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

static void peak_task(void *context, size_t index, unsigned worker)
{
    (void)worker;
    ((double *)context)[index] = fma_chains();
}

static double peak_rate(Pool *pool)
{
    double operations[PEAK_TASKS];
    double start = seconds_now();
    pool_run(pool, peak_task, operations, PEAK_TASKS);
    return operations[0] * PEAK_TASKS / (seconds_now() - start);
}

/* In operations a second. The clock starts with as much work in flight as there is when it stops.
 */
static double gram_rate(Sums *sums, const float *values, unsigned units)
{
    double row_operations = (double)units * (units + 1);
    size_t rows = round_up((size_t)(4e9 / row_operations), LEAD_ROWS);
    double start = 0;
    for (size_t row = 0; row < LEAD_ROWS + rows; row++) {
        if (row == LEAD_ROWS)
            start = seconds_now();
        double target = values[row % DISTINCT_ROWS];
        sums_add(sums, values + row % DISTINCT_ROWS, &target, &target);
    }
    return row_operations * (double)rows / (seconds_now() - start);
}

/* The four take turns, so that all see the same clock speed. */
static void gram(unsigned units)
{
    Error error;
    Spec spec = {.recipe.units = units, .input_count = 1, .inputs = &(SpecInput){.scale = 1}};
    Target target = {.column.name = "y", .input = NOT_AN_INPUT};
    Goal goal = {1, &target, 1, .horizons = &(uint32_t){0}};
    float *values = allocate(DISTINCT_ROWS + units, sizeof *values, &error);
    Sums *one = sums_open(&spec, &goal, FOLDS_ONE, 1, &error);
    Sums *two = sums_open(&spec, &goal, FOLDS_ONE, 2, &error);
    Pool *pair = pool_open(2, &error);
    require(values && one && two && pair, "allocating");
    Random random;
    random_start(&random, 1, "probe");
    for (size_t i = 0; i < DISTINCT_ROWS + units; i++)
        values[i] = (float)random_uniform(&random, -1, 1);

    double rates[4][ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        rates[0][round] = peak_rate(NULL);
        rates[1][round] = gram_rate(one, values, units);
        rates[2][round] = peak_rate(pair);
        rates[3][round] = gram_rate(two, values, units);
        (void)usleep(units * 30); /* the second thread finishes its batch */
    }
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        printf("%g%c", median(rates[i], ROUNDS) / 1e9, i + 1 < COUNT_OF(rates) ? ' ' : '\n');
    pool_close(pair);
    sums_close(one);
    sums_close(two);
    free(values);
}

static void step_and_weigh(unsigned units)
{
    enum { RUN_ROWS = 12, RUNS = 16000 };
    Error error;
    Spec spec = {.recipe = recipe_blank(), .input_count = 1, .inputs = &(SpecInput){.scale = 1}};
    spec.recipe.units = units;
    spec.recipe.taps = 0;
    require(recipe_settle(&spec.recipe, 1, NULL, &error) && spec_generate(&spec, NULL, &error),
            "generating");
    size_t stride = reservoir_row_stride(&spec);
    Reservoir *reservoir = reservoir_open(&spec, &error);
    char *states = allocate_vectors(RUN_ROWS + 1, stride, &error);
    double *weights = allocate_vectors(units, sizeof *weights, &error);
    require(reservoir && states && weights, "allocating");
    const float inputs[RUN_ROWS] = {1, -0.5F, 0.25F, -1, 0.75F};
    Dot *dot = dense_kernels()->dot[PRECISION_F32];
    double start = seconds_now();
    for (size_t run = 0; run < RUNS; run++) {
        require(reservoir_step_rows(reservoir, states + RUN_ROWS * stride, inputs, RUN_ROWS, states,
                                    stride) == RUN_ROWS,
                "stepping");
        for (size_t row = 1; row <= RUN_ROWS; row++)
            (void)dot(weights, states + row * stride, units);
    }
    printf("%g\n", (seconds_now() - start) / RUNS / RUN_ROWS);
    reservoir_close(reservoir);
    free(states);
    free(weights);
}

static void pipe_bandwidth(void)
{
    enum { CHUNK = 1 << 16, CHUNKS = 1 << 15 };
    static char chunk[CHUNK];
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    (void)fcntl(ends[1], F_SETPIPE_SZ, 1 << 20);
    double start = seconds_now();
    if (fork() == 0) {
        for (int i = 0; i < CHUNKS; i++)
            require(write(ends[1], chunk, CHUNK) == CHUNK, "write");
        _exit(0);
    }
    (void)close(ends[1]);
    while (read(ends[0], chunk, CHUNK) > 0)
        continue;
    printf("%g\n", (double)CHUNK * CHUNKS / (seconds_now() - start) / 1e9);
}

typedef struct {
    int to, from;
} Child;

static Child start_child(char **command)
{
    int in[2], out[2];
    require(pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0, "pipe");
    if (fork() == 0) {
        require(dup2(in[0], STDIN_FILENO) >= 0 && dup2(out[1], STDOUT_FILENO) >= 0, "dup2");
        execvp(command[0], command);
        _exit(127);
    }
    (void)close(in[0]);
    (void)close(out[1]);
    return (Child){in[1], out[0]};
}

static void exchange(Child child, const char *text, int lines)
{
    require(write(child.to, text, strlen(text)) > 0, "write");
    while (lines > 0) {
        char answer[512];
        ssize_t got = read(child.from, answer, sizeof answer);
        require(got > 0, "read");
        for (ssize_t i = 0; i < got; i++)
            lines -= answer[i] == '\n';
    }
}

static void stop_child(Child child)
{
    (void)close(child.to);
    (void)wait(NULL);
    (void)close(child.from);
}

static Child greet(char **command)
{
    Child child = start_child(command);
    exchange(child, "u,y\n4.2105,3.1416\n", 2);
    return child;
}

/* The command and cat take turns, so that both see the same scheduler. */
static void live(char **command)
{
    static double starts[STARTS], trips[2][TRIPS];
    for (size_t i = 0; i < STARTS; i++) {
        double start = seconds_now();
        Child child = greet(command);
        starts[i] = seconds_now() - start;
        stop_child(child);
    }
    Child children[] = {greet(command), greet((char *[]){"cat", NULL})};
    for (size_t trip = 0; trip < TRIPS; trip++) {
        for (size_t i = 0; i < 2; i++) {
            double start = seconds_now();
            exchange(children[i], trip % 2 ? "4.2105,3.1416\n" : "5.0412,2.7183\n", 1);
            trips[i][trip] = seconds_now() - start;
        }
    }
    stop_child(children[0]);
    stop_child(children[1]);
    printf("%g %g %g\n", median(starts, STARTS) * 1e6, median(trips[0], TRIPS) * 1e6,
           median(trips[1], TRIPS) * 1e6);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "gram") == 0)
        gram((unsigned)strtoul(argv[2], NULL, 10));
    else if (argc == 3 && strcmp(argv[1], "step") == 0)
        step_and_weigh((unsigned)strtoul(argv[2], NULL, 10));
    else if (argc == 2 && strcmp(argv[1], "pipe") == 0)
        pipe_bandwidth();
    else if (argc > 2 && strcmp(argv[1], "live") == 0)
        live(argv + 2);
    else
        require(false, "reading the arguments");
    return 0;
}

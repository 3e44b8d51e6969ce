/* Made-up rows for the tests of sums and solving, which need a spec's shape but not its weights. */
#ifndef ESN_TESTS_FITTING_H
#define ESN_TESTS_FITTING_H

#include <math.h>

#include "base/memory.h"
#include "check.h"
#include "fit/solve.h"
#include "num/random.h"

enum { MOST_FEATURES = 80, OUTPUTS = 2 };

static Error error;

/* One input, and one target that is that input, at two horizons. */
typedef struct {
    Spec spec;
    Goal goal;
    size_t rows, features;
    double (*states)[MOST_FEATURES];
    double (*wanted)[OUTPUTS];
} Table;

static const Penalty search = {PENALTY_SEARCH, {0, 0}};

static inline Penalty ridge(double alpha)
{
    return (Penalty){PENALTY_RIDGE, {alpha, alpha}};
}

static inline double table_current(const Table *table, size_t row)
{
    const SpecInput *input = table->spec.inputs;
    return input->offset + input->scale * table->states[row][table->spec.recipe.units];
}

/* The first output follows the first unit, and the second the last feature. */
static inline Table table_make(Precision precision, unsigned units, unsigned taps, size_t rows,
                               double noise)
{
    static SpecInput input = {.offset = 5, .scale = 2};
    static Target target = {.column = {.name = "y"}, .input = 0};
    static uint32_t horizons[OUTPUTS] = {1, 2};
    Table table = {.spec = {.recipe = {.precision = precision, .units = units, .taps = taps},
                            .input_count = 1,
                            .inputs = &input},
                   .goal = {1, &target, OUTPUTS, horizons, 0, false},
                   .rows = rows,
                   .features = units + taps,
                   .states = allocate(rows, sizeof *table.states, &error),
                   .wanted = allocate(rows, sizeof *table.wanted, &error)};
    REQUIRE(table.states && table.wanted);
    Random random;
    random_start(&random, rows, "table");
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < table.features; i++) {
            double value = random_uniform(&random, -0.5, 1);
            table.states[row][i] = precision == PRECISION_F32 ? (float)value : value;
        }
        table.wanted[row][0] = 3 + table.states[row][0] + noise * random_normal(&random);
        table.wanted[row][1] =
            -2 * table.states[row][table.features - 1] + noise * random_normal(&random);
    }
    return table;
}

static inline void table_free(Table *table)
{
    free(table->states);
    free(table->wanted);
}

typedef union {
    float narrow[MOST_FEATURES];
    double wide[MOST_FEATURES];
} Features;

static inline Features table_features(const Table *table, size_t row)
{
    Features features = {{0}};
    for (size_t i = 0; i < table->features; i++)
        element_set(table->spec.recipe.precision, &features, i, table->states[row][i]);
    return features;
}

static inline void table_add(const Table *table, Sums *sums, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++) {
        Features features = table_features(table, row);
        double current = table_current(table, row);
        sums_add(sums, &features, table->wanted[row], &current);
    }
}

static inline Sums *table_sums(const Table *table, size_t first, size_t end, Folding folding,
                               unsigned threads)
{
    Sums *sums = sums_open(&table->spec, &table->goal, folding, threads, &error);
    REQUIRE(sums != NULL);
    table_add(table, sums, first, end);
    return sums;
}

static inline Readout solved(Sums *sums, Penalty penalty)
{
    Readout readout = {0};
    REQUIRE(solve_readout(sums, penalty, &readout, NULL, &error));
    return readout;
}

static inline Readout table_fit(const Table *table, Penalty penalty, Folding folding,
                                unsigned threads)
{
    Sums *sums = table_sums(table, 0, table->rows, folding, threads);
    Readout readout = solved(sums, penalty);
    sums_close(sums);
    return readout;
}

static inline double table_residual(const Table *table, const Readout *readout, size_t row,
                                    size_t output)
{
    Features features = table_features(table, row);
    double outputs[OUTPUTS];
    readout_predict(readout, &features, outputs);
    return table->wanted[row][output] - outputs[output];
}

static inline bool near(double a, double b, double tolerance)
{
    return fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b));
}

/* The largest difference of weights or intercepts. Frees `other`. */
static inline double distance(const Readout *readout, Readout other)
{
    REQUIRE(readout->output_count == other.output_count);
    double largest = 0;
    for (size_t i = 0; i < other.output_count; i++)
        largest = fmax(largest, fabs(readout->intercepts[i] - other.intercepts[i]));
    for (size_t i = 0; i < other.output_count * other.feature_count; i++)
        largest = fmax(largest, fabs(readout->weights[i] - other.weights[i]));
    readout_free(&other);
    return largest;
}

/* Classes to predict instead: class c is labelled "k<c>", and raises feature c. */
static inline void table_make_classes(Table *table, size_t classes, size_t run)
{
    table->goal.classify = true;
    table->goal.horizon_count = 1;
    for (size_t row = 0; row < table->rows; row++) {
        size_t label = classes - 1 - row / run % classes;
        table->wanted[row][0] = (double)label;
        table->states[row][label] = (float)(table->states[row][label] + 4);
    }
}

static inline Sums *table_class_sums(const Table *table, size_t first, size_t end,
                                     size_t sequence_rows)
{
    Sums *sums = sums_open(&table->spec, &table->goal, FOLDS_MANY, 2, &error);
    REQUIRE(sums != NULL);
    for (size_t row = first; row < end; row++) {
        char label[16];
        (void)snprintf(label, sizeof label, "k%d", (int)table->wanted[row][0]);
        Features features = table_features(table, row);
        REQUIRE(sums_add_labelled(sums, &features, span_of(label), row / sequence_rows, &error));
    }
    return sums;
}

#endif

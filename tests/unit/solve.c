/* Readouts and their errors, against what the rows themselves say. */
#include "base/cpu.h"
#include "fit/penalty_search.h"
#include "fitting.h"

/* At the optimum the residuals sum to 0, and their product with a feature is its pull. */
static void check_optimal(const Table *table, const Readout *readout)
{
    size_t units = table->spec.recipe.units;
    for (size_t output = 0; output < OUTPUTS; output++) {
        double products[MOST_FEATURES] = {0}, sum = 0, squares = 0;
        for (size_t row = 0; row < table->rows; row++) {
            double residual = table_residual(table, readout, row, output);
            sum += residual;
            squares += residual * residual;
            for (size_t i = 0; i < table->features; i++)
                products[i] += residual * table->states[row][i];
        }
        CHECK(fabs(sum) < 1e-9);
        CHECK(near(sqrt(squares / (double)table->rows), readout->errors[output].training, 1e-8));
        for (size_t i = 0; i < table->features; i++) {
            bool anchored = i == units && readout->penalty.mode == PENALTY_PAIR;
            double weight = readout->weights[output * table->features + i] -
                            (anchored ? table->spec.inputs->scale : 0);
            double penalty =
                i < units ? readout->penalty.on[GROUP_UNITS] : readout->penalty.on[GROUP_TAPS];
            CHECK(isinf(penalty) ? weight == 0 : fabs(products[i] - penalty * weight) < 1e-9);
        }
    }
}

static void test_optimal(Precision precision, unsigned units, unsigned taps, size_t rows)
{
    const Penalty penalties[] = {ridge(0.7),
                                 {PENALTY_PAIR, {30, 0.2}},
                                 {PENALTY_PAIR, {INFINITY, 3}},
                                 {PENALTY_PAIR, {2, INFINITY}},
                                 {PENALTY_PAIR, {INFINITY, INFINITY}},
                                 search};
    Table table = table_make(precision, units, taps, rows, 0.1);
    for (size_t i = 0; i < COUNT_OF(penalties); i++) {
        Readout readout = table_fit(&table, penalties[i], i == 0 ? FOLDS_ONE : FOLDS_MANY, 1);
        check_optimal(&table, &readout);
        readout_free(&readout);
    }
    table_free(&table);
}

/* Refits without each fold's rows, and predicts them one by one. */
static void test_held_out(Penalty penalty)
{
    Table table = table_make(PRECISION_F32, 19, 5, 777, 0.3);
    Sums *sums = table_sums(&table, 0, table.rows, FOLDS_MANY, 1);
    Readout readout = solved(sums, penalty);
    double squares[OUTPUTS] = {0}, changes = 0;
    size_t first = 0;
    CHECK(readout.folds.count == MAX_FOLDS);
    for (size_t fold = 0; fold < readout.folds.count; fold++) {
        size_t end = first + readout.folds.rows[fold];
        Sums *others = table_sums(&table, 0, first, FOLDS_ONE, 1);
        table_add(&table, others, end, table.rows);
        Readout refitted = solved(others, readout.penalty), without = {0};
        CHECK(solve_without_fold(sums, readout.penalty, fold, &without, &error));
        CHECK(distance(&refitted, without) < 1e-10);
        double normalised = 0;
        for (size_t row = first; row < end; row++) {
            changes += pow(table.wanted[row][1] - table_current(&table, row), 2);
            for (size_t i = 0; i < OUTPUTS; i++) {
                double residual = table_residual(&table, &refitted, row, i);
                squares[i] += residual * residual;
                normalised += pow(residual / readout.errors[i].deviation, 2) / OUTPUTS;
            }
        }
        CHECK(near(normalised / (double)(end - first), readout.folds.held_out[fold], 1e-9));
        readout_free(&refitted);
        sums_close(others);
        first = end;
    }
    CHECK(first == table.rows);
    for (size_t i = 0; i < OUTPUTS; i++)
        CHECK(near(sqrt(squares[i] / (double)first), readout.errors[i].held_out, 1e-9));
    CHECK(near(sqrt(changes / (double)first), readout.errors[1].persistence, 1e-12));
    CHECK(readout.errors[0].linear > 1.5 * readout.errors[0].held_out);
    readout_free(&readout);
    sums_close(sums);
    table_free(&table);
}

static void test_same_bytes(Precision precision)
{
    Table table = table_make(precision, 43, 11, 9001, 0.2);
    cpu_force(KERNEL_REFERENCE);
    Readout reference = table_fit(&table, search, FOLDS_MANY, 1);
    for (Kernel kernel = KERNEL_BASELINE; kernel < KERNEL_COUNT && checks_have_kernel(kernel);
         kernel++) {
        cpu_force(kernel);
        Readout other = table_fit(&table, search, FOLDS_MANY, kernel * kernel + 1);
        for (size_t i = 0; i < OUTPUTS; i++)
            CHECK(other.errors[i].held_out == reference.errors[i].held_out);
        CHECK(distance(&reference, other) == 0);
    }
    CHECK(distance(&reference, table_fit(&table, reference.penalty, FOLDS_MANY, 1)) == 0);
    readout_free(&reference);
    table_free(&table);
}

static void test_search_leaves_out_what_does_not_help(void)
{
    Table table = table_make(PRECISION_F32, 40, 4, 600, 0.1);
    for (size_t row = 0; row < table.rows; row++)
        table.wanted[row][0] = table.wanted[row][1];
    Readout readout = table_fit(&table, search, FOLDS_MANY, 1);
    CHECK(isinf(readout.penalty.on[GROUP_UNITS]) && near(readout.errors[0].held_out, 0.1, 0.1));
    readout_free(&readout);
    table_free(&table);
}

/* The signal lies in the difference of two nearly equal units, which any real penalty hides. */
static void test_search_goes_deep_without_noise(void)
{
    Table table = table_make(PRECISION_F64, 12, 3, 500, 0);
    for (size_t row = 0; row < table.rows; row++)
        table.states[row][0] = table.states[row][1] + 1e-5 * table.states[row][0];
    Readout readout = table_fit(&table, search, FOLDS_MANY, 1);
    CHECK(readout.errors[0].held_out < 0.02 * readout.errors[0].deviation);
    readout_free(&readout);
    table_free(&table);
}

static void test_gain_holds(void)
{
    const double rival[] = {1, 1, 1, 1, 1, 1, 1e-9, 1e-9};
    CHECK(!gain_holds(rival, rival, 8));
    CHECK(gain_holds((double[]){9, .3, .4, .3, .2, 1.1, 0, 0}, rival, 6));
    CHECK(!gain_holds((double[]){.3, 2, .4, .3, 1.5, .3, 0, 0}, rival, 8));
    CHECK(gain_holds((double[]){1, .1, 1, 1, 1, 1, 1e-6, 1e-6}, rival, 8));
    CHECK(!gain_holds((double[]){.1, .1, .1, .1, .1, INFINITY, 0, 0}, rival, 8));
}

static bool fails_with(const Table *table, Penalty penalty, const char *remedy)
{
    Sums *sums = table_sums(table, 0, table->rows, FOLDS_MANY, 1);
    Readout readout = {0};
    bool ok = solve_readout(sums, penalty, &readout, NULL, &error);
    readout_free(&readout);
    sums_close(sums);
    return !ok && strstr(error.text, remedy);
}

static void test_target_scale(double offset, double scale, const char *remedy)
{
    Table table = table_make(PRECISION_F32, 9, 3, 400, 0.1);
    Target soft = {.column = {.name = "y"}, .input = NOT_AN_INPUT};
    table.goal.targets = &soft;
    for (size_t row = 0; row < table.rows; row++)
        table.wanted[row][0] = offset + scale * table.wanted[row][0];
    if (remedy) {
        CHECK(fails_with(&table, search, remedy));
    } else {
        Readout readout = table_fit(&table, search, FOLDS_MANY, 1);
        CHECK(near(readout.errors[0].held_out, 0.1 * scale, 0.15));
        CHECK(near(readout.errors[1].held_out, 0.1, 0.15));
        CHECK(fabs(table_residual(&table, &readout, 7, 0)) <= 0.4 * scale);
        readout_free(&readout);
    }
    table_free(&table);
}

/* Feature 2 becomes `offset` plus `weight` times feature 1. */
static void test_redundant_feature(Precision precision, double offset, double weight)
{
    Table table = table_make(precision, 9, 3, 400, 0.1);
    CHECK(!fails_with(&table, ridge(0), ""));
    for (size_t row = 0; row < table.rows; row++)
        table.states[row][2] = offset + weight * table.states[row][1];
    CHECK(fails_with(&table, ridge(0), "raise --ridge"));
    Readout readout = table_fit(&table, search, FOLDS_MANY, 1);
    CHECK(near(readout.errors[0].held_out, 0.1, 0.15));
    readout_free(&readout);
    table_free(&table);
}

static void test_unscaled_input(Precision precision, double offset)
{
    Table table = table_make(precision, 9, 3, 400, 0.1);
    for (size_t row = 0; row < table.rows; row++)
        for (size_t i = 9; i < table.features; i++)
            table.states[row][i] += offset;
    Readout readout = table_fit(&table, search, FOLDS_MANY, 1);
    CHECK(near(readout.errors[1].held_out, 0.1, 0.15));
    CHECK(fabs(table_residual(&table, &readout, 7, 1)) < 0.4);
    CHECK(fabs(readout.feature_means[10] - offset - 0.25) < 0.1);
    CHECK(near(readout.feature_variances[10], 1.5 * 1.5 / 12, 0.2));
    readout_free(&readout);
    table_free(&table);
}

static void test_too_few_rows(size_t rows, Penalty penalty, const char *remedy)
{
    Table table = table_make(PRECISION_F32, 30, 3, rows, 0.1);
    CHECK(fails_with(&table, penalty, remedy));
    table_free(&table);
}

int main(void)
{
    test_optimal(PRECISION_F32, 27, 5, 1500);
    test_optimal(PRECISION_F64, 16, 16, 333);
    test_optimal(PRECISION_F32, 1, 0, 50);
    test_optimal(PRECISION_F32, 60, 9, 20);
    test_held_out(ridge(0.5));
    test_held_out(search);
    test_same_bytes(PRECISION_F32);
    test_same_bytes(PRECISION_F64);
    test_search_leaves_out_what_does_not_help();
    test_search_goes_deep_without_noise();
    test_gain_holds();
    test_target_scale(1e12, 1, NULL);
    test_target_scale(0, 1e-100, NULL);
    test_target_scale(0, 1e100, NULL);
    test_target_scale(0.1, 0, NULL);
    test_target_scale(0, 1e-200, "rescale");
    test_target_scale(0, 1e200, "rescale");
    for (Precision precision = PRECISION_F32; precision <= PRECISION_F64; precision++) {
        test_redundant_feature(precision, 0.3, 0);
        test_redundant_feature(precision, 0, 2);
    }
    test_unscaled_input(PRECISION_F32, 1e5);
    test_unscaled_input(PRECISION_F64, 1e12);
    test_too_few_rows(0, ridge(1), "too few rows");
    test_too_few_rows(1, ridge(1), "too few rows");
    test_too_few_rows(15, search, "too few rows");
    test_too_few_rows(20, ridge(0), "raise --ridge");
    return checks_finish();
}

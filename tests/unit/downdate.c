/* Fits that are reached from the whole's factor, against fits with a factor of their own. */
#include "base/cpu.h"
#include "fit/validation.h"
#include "fitting.h"

enum { MOST_ROUNDS = 20 };

typedef double Squares[MAX_FOLDS][OUTPUTS];

/* Each round's errors must lie between the last round's and the true ones, and end near those. */
static void descend(const Table *table, Penalty penalty, unsigned threads, Squares reached)
{
    Sums *sums = table_sums(table, 0, table->rows, FOLDS_MANY, threads);
    Validation exact = {0};
    Ridge whole = {0}, adopted = {0};
    REQUIRE(sums_settle(sums, &error) && validation_open(&exact, sums, &error) &&
            ridge_allocate(&whole, sums, &error) && ridge_allocate(&adopted, sums, &error));
    double fold_errors[MAX_FOLDS];
    validation_run(&exact, penalty, fold_errors);
    Downdate *downdate = downdate_open(sums, exact.folds, exact.fold_count, &error);
    REQUIRE(downdate && ridge_fit(&whole, exact.all, NULL, penalty, sums->pool, NULL));
    downdate_start(downdate, &whole);
    memset(reached, 0, sizeof(Squares));
    bool arrived = false;
    for (int round = 0; round < MOST_ROUNDS && !arrived; round++) {
        arrived = downdate_advance(downdate) == DOWNDATE_ARRIVED;
        for (size_t fold = 0; fold < exact.fold_count; fold++) {
            double squares[OUTPUTS];
            ridge_adopt(&adopted, exact.all, exact.folds[fold], penalty,
                        downdate_weights(downdate, fold));
            ridge_score(&adopted, exact.folds[fold], squares);
            for (size_t i = 0; i < OUTPUTS; i++) {
                double truth = exact.squares[fold * OUTPUTS + i];
                CHECK(squares[i] > 0.995 * reached[fold][i] && squares[i] < 1.005 * truth);
                CHECK(!arrived || near(squares[i], truth, 0.01));
                reached[fold][i] = squares[i];
            }
        }
    }
    CHECK(arrived);
    downdate_close(downdate);
    ridge_free(&whole);
    ridge_free(&adopted);
    validation_close(&exact);
    sums_close(sums);
}

static void test_descent(Precision precision, size_t rows, Penalty penalty)
{
    Table table = table_make(precision, 70, 5, rows, 0.3);
    for (size_t row = 0; row < rows; row++)
        table.states[row][3] = 0.5;
    Squares reference, reached;
    cpu_force(KERNEL_REFERENCE);
    descend(&table, penalty, 1, reference);
    for (Kernel kernel = 0; kernel < KERNEL_COUNT && checks_have_kernel(kernel); kernel++) {
        cpu_force(kernel);
        descend(&table, penalty, 2 + kernel, reached);
        for (size_t fold = 0; fold < MAX_FOLDS; fold++)
            for (size_t i = 0; i < OUTPUTS; i++)
                CHECK(reached[fold][i] == reference[fold][i]);
    }
    table_free(&table);
}

int main(void)
{
    test_descent(PRECISION_F32, 900, (Penalty){PENALTY_PAIR, {30, 0.2}});
    test_descent(PRECISION_F64, 120, (Penalty){PENALTY_PAIR, {0.1, 0.3}});
    test_descent(PRECISION_F32, 300, (Penalty){PENALTY_PAIR, {INFINITY, 3}});
    return checks_finish();
}

/* Folds stay even, shards merge, and classes are dealt. */
#include "base/limits.h"
#include "fitting.h"

static void check_even(const Readout *readout, size_t rows, double spread)
{
    uint64_t total = 0;
    CHECK(readout->folds.count == MAX_FOLDS);
    for (size_t i = 0; i < readout->folds.count; i++) {
        double share = (double)readout->folds.rows[i] * MAX_FOLDS / (double)rows;
        CHECK(share > 1 / spread && share < spread);
        total += readout->folds.rows[i];
    }
    CHECK(total == rows && readout->rows == rows);
}

static void test_folds_are_even(void)
{
    Table table = table_make(PRECISION_F32, 2, 1, 20000, 0.1);
    for (size_t rows = 100; rows < table.rows; rows += rows / 23) {
        Sums *sums = table_sums(&table, 0, rows, FOLDS_MANY, 1);
        Readout readout = solved(sums, ridge(1));
        check_even(&readout, rows, 2.5);
        readout_free(&readout);
        sums_close(sums);
    }
    table_free(&table);
}

static void merge_and_close(Sums *sums, Sums *later)
{
    CHECK(sums_merge(sums, later, &error));
    sums_close(later);
}

/* Merges shards of 100 rows: all into the first, each into the one before, or in pairs. */
static Sums *merge_shards(const Table *table, int shape)
{
    enum { SHARDS = 32 };
    Sums *shards[SHARDS];
    for (size_t i = 0; i < SHARDS; i++)
        shards[i] = table_sums(table, i * 100, i * 100 + 100, FOLDS_MANY, 1);
    for (size_t i = 1; shape == 0 && i < SHARDS; i++)
        merge_and_close(shards[0], shards[i]);
    for (size_t i = SHARDS - 1; shape == 1 && i > 0; i--)
        merge_and_close(shards[i - 1], shards[i]);
    for (size_t step = 1; shape == 2 && step < SHARDS; step *= 2)
        for (size_t i = 0; i < SHARDS; i += 2 * step)
            merge_and_close(shards[i], shards[i + step]);
    return shards[0];
}

static void test_merging(Precision precision, int shape)
{
    Table table = table_make(precision, 13, 6, 3300, 0.1);
    Readout whole = table_fit(&table, ridge(1e-3), FOLDS_ONE, 1);
    Sums *sums = table_sums(&table, 0, 0, FOLDS_MANY, 1);
    merge_and_close(sums, merge_shards(&table, shape));
    merge_and_close(sums, table_sums(&table, 0, 0, FOLDS_MANY, 1));
    table_add(&table, sums, 3200, table.rows);
    CHECK(distance(&whole, solved(sums, ridge(1e-3))) < 1e-11);
    Readout searched = solved(sums, search);
    check_even(&searched, table.rows, 3);
    CHECK(near(searched.errors[0].held_out, 0.1, 0.05));
    CHECK(near(searched.errors[1].persistence, whole.errors[1].persistence, 1e-12));
    CHECK(near(searched.errors[1].deviation, whole.errors[1].deviation, 1e-12));
    Sums *one = table_sums(&table, 0, 0, FOLDS_ONE, 1);
    merge_and_close(one, sums);
    CHECK(distance(&whole, solved(one, ridge(1e-3))) < 1e-11);
    sums_close(one);
    readout_free(&searched);
    readout_free(&whole);
    table_free(&table);
}

static void check_classifies(const Table *table, const Readout *readout)
{
    for (size_t i = 0; i < readout->output_count; i++) {
        CHECK(i == 0 || strcmp(readout->labels.items[i - 1], readout->labels.items[i]) < 0);
        CHECK(readout->errors[i].held_out < 0.5 * readout->errors[i].deviation);
    }
    for (size_t row = 0; row < table->rows; row += 7) {
        Features features = table_features(table, row);
        double scores[MAX_CLASSES];
        readout_predict(readout, &features, scores);
        size_t best = 0;
        for (size_t i = 1; i < readout->output_count; i++)
            best = scores[i] > scores[best] ? i : best;
        CHECK(strtod(readout->labels.items[best] + 1, NULL) == table->wanted[row][0]);
    }
}

static void test_classes(size_t classes, size_t run, size_t sequence_rows, double spread)
{
    Table table = table_make(PRECISION_F32, 21, 4, 3200, 0);
    table_make_classes(&table, classes, run);
    Sums *sums = table_class_sums(&table, 0, table.rows, sequence_rows);
    Readout readout = solved(sums, search), whole = solved(sums, ridge(1));
    CHECK(readout.output_count == classes);
    check_even(&readout, table.rows, spread);
    check_classifies(&table, &readout);
    Sums *merged = table_class_sums(&table, 3200 - run, 3200, sequence_rows);
    CHECK(!solve_readout(merged, search, &(Readout){0}, NULL, &error));
    merge_and_close(merged, table_class_sums(&table, 0, 3200 - run, sequence_rows));
    CHECK(distance(&whole, solved(merged, ridge(1))) < 1e-11);
    sums_close(merged);
    sums_close(sums);
    readout_free(&readout);
    readout_free(&whole);
    table_free(&table);
}

static void test_limits(void)
{
    Table table = table_make(PRECISION_F32, 3, 0, MAX_CLASSES, 0);
    table_make_classes(&table, 2, 1);
    for (size_t row = 0; row < table.rows; row++)
        table.wanted[row][0] = (double)row;
    Sums *sums = table_class_sums(&table, 0, table.rows, 1);
    Features features = table_features(&table, 0);
    CHECK(!sums_add_labelled(sums, &features, span_of("more"), 0, &error));
    CHECK(strstr(error.text, "classes") && sums->rows == MAX_CLASSES);
    CHECK(sums_add_labelled(sums, &features, span_of("k7"), 0, &error));
    sums_close(sums);
    table.spec.recipe.units = MAX_SEARCHED_FEATURES + 1;
    CHECK(!sums_open(&table.spec, &table.goal, FOLDS_MANY, 1, &error));
    CHECK(strstr(error.text, "--ridge"));
    table.spec.recipe.units = MAX_FITTED_FEATURES + 1;
    CHECK(!sums_open(&table.spec, &table.goal, FOLDS_ONE, 1, &error));
    table_free(&table);
}

int main(void)
{
    test_folds_are_even();
    for (int shape = 0; shape < 3; shape++) {
        test_merging(PRECISION_F32, shape);
        test_merging(PRECISION_F64, shape);
    }
    test_classes(4, 800, 20, 1.001);        /* sorted by class */
    test_classes(MAX_FOLDS, 20, 20, 1.001); /* in rotation */
    test_classes(19, 5, 1, 1.001);
    /* Long sequences fill each fold to twice its share, which is 0.29 of it by its next turn. */
    test_classes(3, 40, 3200, 3.5);
    test_classes(2, 1600, 1600, 3.5);
    test_limits();
    return checks_finish();
}

#include "num/periods.h"

#include <math.h>

#include "base/memory.h"
#include "num/autocorrelation.h"

enum {
    LONGEST_UNEXPECTED = 2048, /* every key keeps several values for each row of a period */
    LONGEST_UNRELATED = 256,   /* beside other seasons, a longer one is mostly their beat */
    SHORTLIST = 6,
    COARSE_PARTS = 28,
    NEAR_MULTIPLE = 4,
};

/* What a period must show. One of thousands that were scanned must show more. */
typedef struct {
    size_t cycles;
    double deviations, gain;
} Standard;

static const Standard for_expected = {2, 3, 0}, for_unexpected = {3, 10, 0.06};

typedef struct {
    LaggedSeries *series;
    size_t count, longest;
    Correlator correlator;
    double *errors, *likeness;
    PhaseSums *sums;
    Periods taken;
    size_t best;
    double best_merit;
} Search;

static bool is_covered(const Periods *taken, size_t period)
{
    bool covered = false;
    for (size_t i = 0; i < taken->count; i++)
        covered |= taken->rows[i] % period == 0;
    return covered;
}

/* A period outranks its multiples, which gain as much but are less certain. */
static void consider(Search *search, Phases phases, const Standard *standard)
{
    PhaseEvidence evidence = {0};
    if (phases.period < 2 || is_covered(&search->taken, phases.period))
        return;
    for (size_t i = 0; i < search->count; i++)
        if (search->series[i].length >= standard->cycles * phases.period)
            lagged_test(&search->series[i], phases, search->sums, &evidence);
    if (!(evidence.variance > 0) || evidence.gain < standard->gain * evidence.rows)
        return;
    double merit = evidence.gain / sqrt(evidence.variance) / standard->deviations;
    if (merit > search->best_merit) {
        search->best = phases.period;
        search->best_merit = merit;
    }
}

/* For every period at once, how alike the errors are that lie a whole number of periods apart. */
static void measure_likeness(Search *search, size_t order, size_t most)
{
    double *products = search->errors;
    memset(search->likeness, 0, (most + 1) * sizeof *search->likeness);
    for (const LaggedSeries *one = search->series; one < search->series + search->count; one++) {
        if (one->count == 0)
            continue;
        lagged_errors(one, order, products);
        autocorrelate(&search->correlator, products, one->length);
        for (size_t period = 2; products[0] > 0 && period <= most; period++) {
            double sum = 0;
            for (size_t lag = period; lag < one->length; lag += period)
                sum += products[lag];
            search->likeness[period] += sum / products[0] * sqrt((double)period);
        }
    }
}

static bool is_worth_keeping(const Periods *taken, size_t period)
{
    bool worth = taken->count == 0 || period <= LONGEST_UNRELATED;
    for (size_t i = 0; i < taken->count; i++)
        worth |= period % taken->rows[i] == 0;
    return worth;
}

static void consider_likeliest(Search *search, size_t order)
{
    size_t most = min_size(LONGEST_UNEXPECTED, search->longest / for_unexpected.cycles);
    double *likeness = search->likeness;
    measure_likeness(search, order, most);
    for (size_t place = 0; place < SHORTLIST; place++) {
        size_t best = 0;
        for (size_t period = 2; period <= most; period++)
            if (likeness[period] > likeness[best] && is_worth_keeping(&search->taken, period))
                best = period;
        consider(search, (Phases){best, best}, &for_unexpected);
        likeness[best] = 0;
    }
}

/*
 * If every phase were equally telling, a far divisor would have under half of the merit. With more
 * it is a season in its own right, as the day is in the week, and is taken first.
 */
static void prefer_divisor(Search *search)
{
    size_t whole = search->best;
    search->best_merit = fmax(1, search->best_merit / sqrt(NEAR_MULTIPLE));
    for (size_t period = 2; period * NEAR_MULTIPLE < whole; period++)
        if (whole % period == 0)
            consider(search, (Phases){period, period}, &for_unexpected);
}

/* A long, smooth season stands out best in the values, and a short or sharp one in their errors. */
static bool take_next(Search *search, const Periods *expected)
{
    static const size_t orders[] = {0, 1, LAGS};
    search->best = 0;
    search->best_merit = 1;
    for (size_t i = 0; i < expected->count && search->best == 0; i++) { /* the day, then the week */
        size_t period = expected->rows[i];
        consider(search, (Phases){period, period}, &for_expected);
        if (period > COARSE_PARTS)
            consider(search, (Phases){period, COARSE_PARTS}, &for_expected);
    }
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        consider_likeliest(search, orders[i]);
    if (search->best == 0)
        return false;
    prefer_divisor(search);
    for (size_t i = 0; i < search->count; i++)
        if (search->series[i].length >= for_expected.cycles * search->best)
            lagged_remove(&search->series[i], search->best, search->sums);
    return true;
}

/* Half a day may be found before the day, whose profile then learns it nearly as fast. */
static void add_best(Search *search)
{
    Periods *taken = &search->taken;
    size_t kept = 0;
    for (size_t i = 0; i < taken->count; i++)
        if (search->best % taken->rows[i] != 0 || search->best > NEAR_MULTIPLE * taken->rows[i])
            taken->rows[kept++] = taken->rows[i];
    taken->rows[kept] = search->best;
    taken->count = kept + 1;
}

static bool search_open(Search *search, const Series *series, size_t count, Error *error)
{
    if (!(search->series = allocate(count, sizeof *search->series, error)))
        return false;
    search->count = count;
    for (size_t i = 0; i < count; i++) {
        search->longest = max_size(search->longest, series[i].count);
        if (!lagged_open(&search->series[i], series[i], error))
            return false;
    }
    return correlator_open(&search->correlator, search->longest, error) &&
           (search->errors = allocate(search->longest, sizeof(double), error)) &&
           (search->likeness = allocate(LONGEST_UNEXPECTED + 1, sizeof(double), error)) &&
           (search->sums = allocate(search->longest / 2, sizeof(PhaseSums), error));
}

static void search_close(Search *search)
{
    for (size_t i = 0; i < search->count; i++)
        lagged_close(&search->series[i]);
    free(search->series);
    correlator_close(&search->correlator);
    free(search->errors);
    free(search->likeness);
    free(search->sums);
}

bool periods_find(const Series *series, size_t count, const Periods *expected, Periods *found,
                  Error *error)
{
    Search search = {0};
    bool ok = search_open(&search, series, count, error);
    while (ok && search.taken.count < MOST_PERIODS && take_next(&search, expected))
        add_best(&search);
    *found = search.taken;
    search_close(&search);
    return ok;
}

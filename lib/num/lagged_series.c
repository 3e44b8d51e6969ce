#include "num/lagged_series.h"

#include <math.h>

#include "base/memory.h"
#include "num/elementary.h"

/* A change is cut to so many times the size that nine changes in ten stay under. */
#define LARGEST_CHANGE 3
/* Noise of this share of such a change is assumed, so that tiny gains on an exact signal count for
 * nothing. */
#define LEAST_NOISE 0.03

enum { STRETCH_CYCLES = 14 };

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Of those that are changes at all; 0 if there is none. */
static double large_change(Series changes)
{
    enum { MOST_SORTED = 1024 };
    double sizes[MOST_SORTED];
    size_t total = 0, seen = 0, count = 0;
    for (size_t i = 0; i < changes.count; i++)
        total += fabs(changes.values[i]) > 0;
    for (size_t i = 0; i < changes.count; i++)
        if (fabs(changes.values[i]) > 0 && seen++ * MOST_SORTED >= count * total)
            sizes[count++] = fabs(changes.values[i]);
    qsort(sizes, count, sizeof *sizes, compare_numbers);
    return count > 0 ? sizes[count * 9 / 10] : 0;
}

/* Clipping the changes tames both outliers and shifts of level. False for a constant series. */
static bool clip_changes(Series series)
{
    double *values = series.values, last = NAN, level = 0;
    for (size_t i = 0; i < series.count; i++)
        if (!isnan(values[i])) {
            double change = isnan(last) ? 0 : values[i] - last;
            last = values[i];
            values[i] = change;
        }
    double unit = large_change(series);
    if (unit == 0 || isinf(unit))
        return false;
    for (size_t i = 0; i < series.count; i++)
        if (!isnan(values[i]))
            values[i] = level += fmax(-LARGEST_CHANGE, fmin(values[i] / unit, LARGEST_CHANGE));
    return true;
}

static void remove_line(Series series)
{
    double count = 0, mean_place = 0, mean = 0, spread = 0, covariance = 0;
    for (size_t i = 0; i < series.count; i++)
        if (!isnan(series.values[i])) {
            double distance = (double)i - mean_place;
            mean_place += distance / ++count;
            mean += (series.values[i] - mean) / count;
            spread += distance * ((double)i - mean_place);
            covariance += distance * (series.values[i] - mean);
        }
    for (size_t i = 0; i < series.count; i++)
        series.values[i] -= mean + covariance / spread * ((double)i - mean_place);
}

static void products_add(LagProducts *products, const double *values, double weight)
{
    for (size_t i = 0; i <= LAGS; i++)
        for (size_t j = 0; j <= i; j++)
            products->at[i][j] += weight * values[i] * values[j];
}

static void add_row(RowSums *sums, const LaggedRow *row)
{
    sums->count++;
    for (size_t i = 0; i <= LAGS; i++)
        sums->at[i] += row->at[i];
}

/* Centres the rows first, which stands for the autoregression's constant. */
static void sum_products(LaggedSeries *lagged)
{
    RowSums all = {0};
    for (size_t i = 0; i < lagged->count; i++)
        add_row(&all, &lagged->rows[i]);
    lagged->products = (LagProducts){0};
    for (LaggedRow *row = lagged->rows; row < lagged->rows + lagged->count; row++) {
        for (size_t i = 0; i <= LAGS; i++)
            row->at[i] -= all.at[i] / (double)all.count;
        products_add(&lagged->products, row->at, 1);
    }
}

bool lagged_open(LaggedSeries *lagged, Series series, Error *error)
{
    *lagged = (LaggedSeries){.length = series.count};
    if (!clip_changes(series))
        return true;
    remove_line(series);
    if (!(lagged->rows = allocate(series.count, sizeof *lagged->rows, error)))
        return false;
    LaggedRow row = {0};
    for (size_t present = 0; row.place < series.count; row.place++) {
        memmove(row.at + 1, row.at, LAGS * sizeof *row.at);
        if (isnan(series.values[row.place]))
            continue; /* the lags hold the last value */
        row.at[0] = series.values[row.place];
        if (present++ >= LAGS)
            lagged->rows[lagged->count++] = row;
    }
    sum_products(lagged);
    lagged->floor = LEAST_NOISE * LEAST_NOISE * (double)lagged->count;
    return true;
}

void lagged_close(LaggedSeries *lagged)
{
    free(lagged->rows);
    *lagged = (LaggedSeries){0};
}

/* Gives the sum of squared errors. `filter` is what turns a row into its error. */
static double autoregress(LagProducts products, size_t order, double floor, double *filter)
{
    for (size_t i = 0; i <= order; i++)
        products.at[i][i] += floor;
    for (size_t lag = order; lag > 0; lag--)
        for (size_t i = 0; i < lag; i++)
            for (size_t j = 0; j <= i; j++)
                products.at[i][j] -=
                    products.at[lag][i] * products.at[lag][j] / products.at[lag][lag];
    filter[0] = 1;
    for (size_t lag = 1; lag <= order; lag++) {
        filter[lag] = 0;
        for (size_t i = 0; i < lag; i++)
            filter[lag] -= filter[i] * products.at[lag][i] / products.at[lag][lag];
    }
    return fmax(products.at[0][0], floor);
}

static size_t part_of(const LaggedRow *row, Phases phases)
{
    uint32_t period = (uint32_t)phases.period, phase = (uint32_t)row->place % period;
    return phases.parts == period ? phase : phase * phases.parts / period;
}

/* Gives the number of parts that have rows. */
static size_t sum_phases(const LaggedRow *rows, size_t count, Phases phases, PhaseSums *sums)
{
    size_t filled = 0;
    memset(sums, 0, phases.parts * sizeof *sums);
    for (size_t index = 0; index < count; index++) {
        for (size_t i = 0; index == count / 2 && i < phases.parts; i++)
            sums[i].first_half = sums[i].all;
        RowSums *part = &sums[part_of(&rows[index], phases)].all;
        filled += part->count == 0;
        add_row(part, &rows[index]);
    }
    return filled;
}

/*
 * The share of a season's power that one half of the series has in common with the other. An
 * oscillation that loses its phase, or a few odd days, have none. `noise` is an error's variance.
 */
static double lasting_share(const PhaseSums *sums, size_t parts, const double *filter, double noise)
{
    double common = 0, power = 0;
    for (const PhaseSums *part = sums; part < sums + parts; part++) {
        double rows = (double)part->all.count, first_rows = (double)part->first_half.count;
        double all = 0, first = 0;
        if (first_rows == 0 || first_rows == rows)
            continue;
        for (size_t i = 0; i <= LAGS; i++) {
            all += filter[i] * part->all.at[i];
            first += filter[i] * part->first_half.at[i];
        }
        common += rows * (first / first_rows) * ((all - first) / (rows - first_rows));
        power += all * all / rows - noise;
    }
    return power > 0 ? fmax(0, fmin(common / power, 1)) : 1;
}

/* An F test of one constant for each part, which pays for the constants as new rows would. */
void lagged_test(const LaggedSeries *lagged, Phases phases, PhaseSums *scratch,
                 PhaseEvidence *evidence)
{
    if (lagged->count == 0)
        return;
    double rows = (double)lagged->count, filter[LAGS + 1];
    double constants = (double)sum_phases(lagged->rows, lagged->count, phases, scratch) - 1;
    double left = rows - LAGS - 1 - constants;
    if (left < LAGS)
        return;
    LagProducts within = lagged->products;
    for (size_t i = 0; i < phases.parts; i++)
        if (scratch[i].all.count > 0)
            products_add(&within, scratch[i].all.at, -1 / (double)scratch[i].all.count);
    double without = autoregress(lagged->products, LAGS, lagged->floor, filter);
    double with = autoregress(within, LAGS, lagged->floor, filter);
    evidence->rows += rows;
    evidence->gain += rows * portable_log(without / (left + constants) / (with / left)) *
                      lasting_share(scratch, phases.parts, filter, with / left);
    evidence->variance += 2 * constants * rows * rows / (left * (left + constants));
}

/* The stretch keeps its own mean, which may be part of a slower season. */
static void remove_from_stretch(LaggedRow *rows, size_t count, Phases phases, PhaseSums *scratch)
{
    RowSums all = {0};
    sum_phases(rows, count, phases, scratch);
    for (size_t i = 0; i < count; i++)
        add_row(&all, &rows[i]);
    for (LaggedRow *row = rows; row < rows + count; row++) {
        const RowSums *part = &scratch[part_of(row, phases)].all;
        for (size_t i = 0; i <= LAGS; i++)
            row->at[i] -= part->at[i] / (double)part->count - all.at[i] / (double)count;
    }
}

/* A running profile follows a season's slow changes, so they must not pass for further seasons. */
void lagged_remove(LaggedSeries *lagged, size_t period, PhaseSums *scratch)
{
    size_t stretches = max_size(lagged->count / (STRETCH_CYCLES * period), 1);
    for (size_t i = 0; lagged->count > 0 && i < stretches; i++) {
        size_t first = i * lagged->count / stretches, end = (i + 1) * lagged->count / stretches;
        remove_from_stretch(lagged->rows + first, end - first, (Phases){period, period}, scratch);
    }
    sum_products(lagged);
}

void lagged_errors(const LaggedSeries *lagged, size_t order, double *errors)
{
    double filter[LAGS + 1];
    memset(errors, 0, lagged->length * sizeof *errors);
    if (lagged->count > 0)
        autoregress(lagged->products, order, lagged->floor, filter);
    for (const LaggedRow *row = lagged->rows; row < lagged->rows + lagged->count; row++)
        for (size_t i = 0; i <= order; i++)
            errors[row->place] += filter[i] * row->at[i];
}

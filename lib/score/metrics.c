#include "score/metrics.h"

#include "reservoir/plain_angle.h"

double angle_beside(double actual, double angle)
{
    return actual + angle_nearest(angle - actual);
}

Pair pair_beside_actual(Pair pair)
{
    double turns = angle_beside(pair.actual, pair.predicted) - pair.predicted;
    return (Pair){pair.actual,
                  pair.predicted + turns,
                  pair.low + turns,
                  pair.high + turns,
                  angle_beside(pair.actual, pair.persisted),
                  pair.alarm};
}

static double ratio(double above, double below)
{
    return below > 0 ? above / below : NAN;
}

/* Kahan's summation. */
void mean_add(Mean *mean, double value)
{
    if (isnan(value))
        return;
    double term = value + mean->dropped;
    double sum = mean->sum + term;
    mean->dropped = term - (sum - mean->sum);
    mean->sum = sum;
    mean->count++;
}

static double mean_of(Mean mean)
{
    return ratio(mean.sum, (double)mean.count);
}

static void add_to_spread(ErrorSums *sums, double actual)
{
    uint64_t rows = sums->squared.count;
    if (rows == 1)
        sums->origin = actual;
    double shifted = actual - sums->origin;
    double step = shifted - sums->center;
    sums->center += step / (double)rows;
    sums->spread += step * (shifted - sums->center);
}

void error_sums_add(ErrorSums *sums, const Pair *pair)
{
    sums->alarm_rows += pair->alarm >= 0;
    sums->alarms += pair->alarm > 0;
    double error = fabs(pair->predicted - pair->actual);
    if (isnan(error))
        return;
    mean_add(&sums->squared, error * error);
    mean_add(&sums->absolute, error);
    mean_add(&sums->symmetric,
             error > 0 ? 200 * error / (fabs(pair->actual) + fabs(pair->predicted)) : 0);
    if (error > sums->largest)
        sums->largest = error;
    add_to_spread(sums, pair->actual);
    double change = pair->actual - pair->persisted;
    mean_add(&sums->persistence_squared, change * change);
    double width = pair->high - pair->low;
    if (!isnan(width)) {
        mean_add(&sums->width, width);
        mean_add(&sums->covered, pair->low <= pair->actual && pair->actual <= pair->high);
    }
}

void error_sums_add_naive(ErrorSums *sums, const Pair *pair, double naive)
{
    if (isnan(pair->predicted) || isnan(pair->actual) || isnan(naive))
        return;
    mean_add(&sums->naive, fabs(naive - pair->actual));
    mean_add(&sums->beside_naive, fabs(pair->predicted - pair->actual));
}

void error_sums_add_scaled(ErrorSums *sums, Mean errors, Mean changes)
{
    if (!(mean_of(changes) > 0))
        return;
    sums->scaled.sum += errors.sum / mean_of(changes);
    sums->scaled.count += errors.count;
}

ErrorFigures error_figures(const ErrorSums *sums)
{
    uint64_t rows = sums->squared.count;
    double variance = ratio(sums->spread, (double)rows);
    double squared = mean_of(sums->squared);
    return (ErrorFigures){
        .rows = rows,
        .rmse = sqrt(squared),
        .nrmse = ratio(sqrt(squared), sqrt(variance)),
        .mae = mean_of(sums->absolute),
        .max_error = rows > 0 ? sums->largest : NAN,
        .r2 = 1 - ratio(squared, variance),
        .persistence_nrmse = ratio(sqrt(mean_of(sums->persistence_squared)), sqrt(variance)),
        .coverage = mean_of(sums->covered),
        .width = mean_of(sums->width),
        .smape = mean_of(sums->symmetric),
        .naive_mae = mean_of(sums->naive),
        .relative_mae = ratio(sums->beside_naive.sum, sums->naive.sum),
        .mase = mean_of(sums->scaled),
    };
}

void confusion_add(Confusion *confusion, size_t actual, size_t predicted)
{
    confusion->rows++;
    confusion->mentions[actual]++;
    confusion->mentions[predicted]++;
    confusion->counts[actual][predicted]++;
}

double confusion_accuracy(const Confusion *confusion)
{
    uint64_t right = 0;
    for (size_t i = 0; i < MAX_CLASSES; i++)
        right += confusion->counts[i][i];
    return ratio((double)right, (double)confusion->rows);
}

double confusion_macro_f1(const Confusion *confusion)
{
    Mean f1 = {0};
    for (size_t i = 0; i < MAX_CLASSES; i++)
        mean_add(&f1, ratio(2 * (double)confusion->counts[i][i], (double)confusion->mentions[i]));
    return mean_of(f1);
}

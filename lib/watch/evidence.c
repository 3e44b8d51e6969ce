#include "watch/evidence.h"

#include "num/elementary.h"
#include "watch/cause.h"

#define SURPRISE 4.5 /* deviations */
#define NOVELTY 0.2
#define NOVELTY_PER_LOG_COLUMN 0.3

/* Each bar is twice as high after so many rows as it ends up. */
#define SURPRISE_YOUTH 45
#define NOVELTY_YOUTH 500
#define FINEST_SHAPE 0.02
#define STRICT_SCHEDULE 0.1 /* the usual mismatch of a switch that a clock drives */
#define SUDDEN_SHARE 0.8
#define DOUBT_IN_LEAN 0.3
#define SIZE_SPREAD 0.14 /* of the logarithm of the size, for white noise */

Bar bar_for(double columns, double sensitivity)
{
    double chances = portable_log(columns);
    return (Bar){sqrt(SURPRISE * SURPRISE + 2 * chances - 4 * portable_log(sensitivity)),
                 NOVELTY * (1 + NOVELTY_PER_LOG_COLUMN * chances) / sensitivity};
}

static double deviations(const Norm *usual, double value)
{
    return fabs(value - usual->mean) / (norm_calm_spread(usual) + FINEST);
}

/*
 * A value far from all others is surprising where noise would have filled the gap. A column that
 * wanders in small steps has drawn far fewer values than it has had rows.
 */
static double gap_deviations(const Evidence *evidence, double standard, double novelty)
{
    double room = novelty - 2 * SAME_WITHIN;
    if (room <= 0)
        return 0;
    double draws =
        evidence->books[SIGNAL_VALUE].all.count * norm_calm_spread(&evidence->usual[SIGNAL_ERROR]);
    return sqrt(M_2_SQRTPI / M_SQRT2 * draws * portable_exp(-standard * standard / 2) * room);
}

static double novelty_of(const Book *books, const double *signals, Signal signal)
{
    /* Errors have long tails, and shapes are bounded. */
    static const double worth[] = {
        [SIGNAL_ERROR] = 0.5, [SIGNAL_BIAS] = 1, [SIGNAL_SIZE] = 1, [SIGNAL_SHAPE] = 3};
    return worth[signal] * book_novelty(&books[signal], signals[signal], FINEST);
}

Weight evidence_weigh(const Evidence *evidence, const double *signals, double doubt, double age,
                      bool stepped, Bar bar)
{
    const Norm *usual = evidence->usual;
    const Book *books = evidence->books;
    Weight weight = {.novelty = book_novelty(&books[SIGNAL_VALUE], signals[SIGNAL_VALUE], 0)};
    double *z = weight.deviations;

    const Norm *values = &usual[SIGNAL_VALUE];
    double standard = fabs(signals[SIGNAL_VALUE] - values->mean) / norm_spread(values);
    z[SIGNAL_VALUE] = greater(standard, gap_deviations(evidence, standard, weight.novelty));
    /* Rounding alone can put a value two of its steps off. */
    z[SIGNAL_ERROR] = deviations(&usual[SIGNAL_ERROR], signals[SIGNAL_ERROR]);
    if (!stepped && evidence->grain > 0)
        z[SIGNAL_ERROR] = lesser(z[SIGNAL_ERROR], 2 * fabs(signals[SIGNAL_ERROR]) *
                                                      norm_spread(values) / evidence->grain);
    /* A short past understates the spread of averages, so that of white noise is their least. */
    double white = norm_calm_spread(&usual[SIGNAL_ERROR]) * sqrt(0.5 / BIAS_ROWS + doubt);
    z[SIGNAL_BIAS] = lesser(deviations(&usual[SIGNAL_BIAS], signals[SIGNAL_BIAS]),
                            fabs(signals[SIGNAL_BIAS]) / (white + FINEST));
    z[SIGNAL_SIZE] = (signals[SIGNAL_SIZE] - usual[SIGNAL_SIZE].mean) /
                     greater(sqrt(usual[SIGNAL_SIZE].variance), SIZE_SPREAD);

    const Norm *shapes = &usual[SIGNAL_SHAPE];
    bool shaped = !isnan(signals[SIGNAL_SHAPE]) && shapes->count > WARM_UP_ROWS &&
                  shapes->mean < (stepped ? STRICT_SCHEDULE : 1);
    if (shaped)
        z[SIGNAL_SHAPE] =
            (signals[SIGNAL_SHAPE] - shapes->mean) / (norm_calm_spread(shapes) + FINEST_SHAPE);

    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++)
        if (z[signal] > z[weight.most_surprising])
            weight.most_surprising = signal;
    double enough = bar.surprise * (1 + SURPRISE_YOUTH / age);
    weight.surprise = z[weight.most_surprising] / enough;
    weight.sudden = greater(z[SIGNAL_ERROR], lesser(standard, fabs(signals[SIGNAL_ERROR]))) >
                    SUDDEN_SHARE * enough;

    /* Most rows are far from surprising, and then the other books could not matter. */
    bool matters = weight.surprise > 0.5;
    for (Signal signal = SIGNAL_ERROR; matters && !stepped && signal <= SIGNAL_SIZE; signal++)
        weight.novelty = greater(weight.novelty, novelty_of(books, signals, signal));
    weight.novelty /= 1 + NOVELTY_YOUTH / age;
    if (matters && shaped)
        weight.novelty = greater(weight.novelty, novelty_of(books, signals, SIGNAL_SHAPE) /
                                                     (1 + NOVELTY_YOUTH / shapes->count));
    weight.novelty /= bar.novelty;
    return weight;
}

double evidence_lean(const Evidence *evidence, double bias, double doubt)
{
    const Norm *usual = &evidence->usual[SIGNAL_BIAS];
    return fabs(bias) / (sqrt(usual->variance + usual->mean * usual->mean +
                              DOUBT_IN_LEAN * doubt * evidence->usual[SIGNAL_ERROR].variance) +
                         FINEST);
}

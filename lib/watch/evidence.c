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
#define WORTH_A_LOOK 0.5
#define SUDDEN_SHARE 0.8
#define DOUBT_IN_LEAN 0.3
#define SIZE_SPREAD 0.14   /* of the logarithm of the size, for white noise */
#define MOST_RESCALING 0.1 /* at once; a spread that leaps does so because the errors did */
#define UNEXPLAINED 0.75   /* the share of the variance from which a column is mere noise */
#define TAIL_IN_AVERAGES 0.15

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

void evidence_follow_spread(Evidence *evidence, double spread)
{
    double factor =
        1 + (evidence->unit > 0 ? bounded(evidence->unit / spread - 1, MOST_RESCALING) : 0);
    evidence->unit = spread;
    for (Clue clue = CLUE_ERROR; clue <= CLUE_SIZE; clue++) {
        double times = clue == CLUE_SIZE ? 1 : factor;
        double plus = clue == CLUE_SIZE ? portable_log(factor) : 0;
        norm_rescale(&evidence->usual[clue], times, plus);
        book_rescale(&evidence->books[clue], times, plus);
    }
}

void evidence_add_to_tail(Evidence *evidence, double error, bool healthy)
{
    const Norm *errors = &evidence->usual[CLUE_ERROR];
    /* Most columns are far from being mere noise, and are spared the work. */
    if (errors->variance > UNEXPLAINED / 2)
        tail_add(&evidence->tail, deviations(errors, error), healthy);
}

/* An exponential tail takes about the square of the deviations to be as rare as a Gaussian one. */
static double surprise_with_tail(const Evidence *evidence, const double *z, double enough)
{
    bool noise = evidence->usual[CLUE_ERROR].variance > UNEXPLAINED;
    double further = noise ? tail_length(&evidence->tail) * enough : 0;
    double single = greater(z[CLUE_VALUE], z[CLUE_ERROR]) / (1 + further);
    double averaged = greater(z[CLUE_BIAS], z[CLUE_SIZE]) / (1 + TAIL_IN_AVERAGES * further);
    return greater(greater(single, averaged), z[CLUE_SHAPE]) / enough;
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
        evidence->books[CLUE_VALUE].all.count * norm_calm_spread(&evidence->usual[CLUE_ERROR]);
    return sqrt(M_2_SQRTPI / M_SQRT2 * draws * portable_exp(-standard * standard / 2) * room);
}

static double novelty_of(const Book *books, const double *clues, Clue clue)
{
    /* Errors have long tails, and shapes are bounded. */
    static const double worth[] = {
        [CLUE_ERROR] = 0.5, [CLUE_BIAS] = 1, [CLUE_SIZE] = 1, [CLUE_SHAPE] = 3};
    return worth[clue] * book_novelty(&books[clue], clues[clue], FINEST);
}

Weight evidence_weigh(const Evidence *evidence, const double *clues, double doubt, double age,
                      bool stepped, Bar bar)
{
    const Norm *usual = evidence->usual;
    const Book *books = evidence->books;
    Weight weight = {.novelty = book_novelty(&books[CLUE_VALUE], clues[CLUE_VALUE], 0)};
    double *z = weight.deviations;

    const Norm *values = &usual[CLUE_VALUE];
    double standard = fabs(clues[CLUE_VALUE] - values->mean) / norm_spread(values);
    z[CLUE_VALUE] = greater(standard, gap_deviations(evidence, standard, weight.novelty));
    /* Rounding alone can put a value two of its steps off. */
    z[CLUE_ERROR] = deviations(&usual[CLUE_ERROR], clues[CLUE_ERROR]);
    if (!stepped && evidence->grain > 0)
        z[CLUE_ERROR] = lesser(z[CLUE_ERROR],
                               2 * fabs(clues[CLUE_ERROR]) * norm_spread(values) / evidence->grain);
    /* A short past understates the spread of averages, so that of white noise is their least. */
    double white = norm_calm_spread(&usual[CLUE_ERROR]) * sqrt(0.5 / BIAS_ROWS + doubt);
    z[CLUE_BIAS] = lesser(deviations(&usual[CLUE_BIAS], clues[CLUE_BIAS]),
                          fabs(clues[CLUE_BIAS]) / (white + FINEST));
    z[CLUE_SIZE] = (clues[CLUE_SIZE] - usual[CLUE_SIZE].mean) /
                   greater(sqrt(usual[CLUE_SIZE].variance), SIZE_SPREAD);

    const Norm *shapes = &usual[CLUE_SHAPE];
    bool shaped = !isnan(clues[CLUE_SHAPE]) && shapes->count > WARM_UP_ROWS &&
                  shapes->mean < (stepped ? STRICT_SCHEDULE : 1);
    if (shaped)
        z[CLUE_SHAPE] =
            (clues[CLUE_SHAPE] - shapes->mean) / (norm_calm_spread(shapes) + FINEST_SHAPE);

    for (Clue clue = 0; clue < CLUE_COUNT; clue++)
        if (z[clue] > z[weight.most_surprising])
            weight.most_surprising = clue;
    double enough = bar.surprise * (1 + SURPRISE_YOUTH / age);
    weight.surprise = z[weight.most_surprising] / enough;
    if (weight.surprise > WORTH_A_LOOK)
        weight.surprise = surprise_with_tail(evidence, z, enough);
    weight.sudden =
        greater(z[CLUE_ERROR], lesser(standard, fabs(clues[CLUE_ERROR]))) > SUDDEN_SHARE * enough;

    /* Most rows are far from surprising, and then the other books could not matter. */
    bool matters = weight.surprise > WORTH_A_LOOK;
    for (Clue clue = CLUE_ERROR; matters && !stepped && clue <= CLUE_SIZE; clue++)
        weight.novelty = greater(weight.novelty, novelty_of(books, clues, clue));
    weight.novelty /= 1 + NOVELTY_YOUTH / age;
    if (matters && shaped)
        weight.novelty = greater(weight.novelty, novelty_of(books, clues, CLUE_SHAPE) /
                                                     (1 + NOVELTY_YOUTH / shapes->count));
    weight.novelty /= bar.novelty;
    return weight;
}

double evidence_lean(const Evidence *evidence, double bias, double doubt)
{
    const Norm *usual = &evidence->usual[CLUE_BIAS];
    return fabs(bias) / (sqrt(usual->variance + usual->mean * usual->mean +
                              DOUBT_IN_LEAN * doubt * evidence->usual[CLUE_ERROR].variance) +
                         FINEST);
}

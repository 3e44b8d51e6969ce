#include "tune/sequence_trial.h"

#include <math.h>

#include "base/arena.h"
#include "base/limits.h"
#include "fit/ridge.h"
#include "num/cholesky.h"

/* Time goes by the cube of this. Of more, about three quarters as many are taken evenly. */
enum { MOST_SEQUENCES = 512 };

typedef struct {
    size_t count, feature_count, class_count;
    double *features; /* [feature][MOST_SEQUENCES] */
    size_t labels[MOST_SEQUENCES];
    double shares[MAX_CLASSES + 1];
    Triangle products, system;
} Dual;

static GramShape shape_for(size_t sequences)
{
    return (GramShape){.size = sequences, .queues = 1, .precision = PRECISION_F64};
}

double sequence_trial_bytes(const Spec *spec)
{
    return (double)((spec_feature_count(spec) + 1) * MOST_SEQUENCES * sizeof(double)) +
           2 * triangle_bytes(MOST_SEQUENCES, MOST_SEQUENCES) +
           gram_bytes(shape_for(MOST_SEQUENCES));
}

/* The pieces that the sample has of a long sequence are joined. */
static bool pool_sequences(Dual *dual, const Sample *sample, InputStage *stage,
                           Reservoir *reservoir, void *state, Error *error)
{
    const Spec *spec = stage->spec;
    double rank_limit = (double)sample->sequence_count * sample->rank_limit > MOST_SEQUENCES
                            ? 0.75 * MOST_SEQUENCES / (double)sample->sequence_count
                            : 1;
    for (size_t index = 0; index < sample->count && dual->count < MOST_SEQUENCES;) {
        uint64_t sequence = sample_row(sample, index)->sequence;
        double label = NAN;
        memset(state, 0, reservoir_state_bytes(spec));
        input_state_start(spec, stage->own);
        for (; index < sample->count && sample_row(sample, index)->sequence == sequence; index++) {
            const SampleRow *row = sample_row(sample, index);
            if (!row->stepped || row->rank >= rank_limit)
                continue;
            if (!reservoir_step(reservoir, state, input_stage_take(stage, stage->own, row->values)))
                return reservoir_diverged(spec, error);
            if (isnan(label) && row->age >= sample->goal->washout)
                label = row->values[spec->input_count];
        }
        if (isnan(label))
            continue;
        for (size_t i = 0; i < dual->feature_count; i++)
            dual->features[i * MOST_SEQUENCES + dual->count] =
                element_get(spec->recipe.precision, state, i);
        dual->labels[dual->count++] = (size_t)label;
    }
    return true;
}

static bool multiply_standardised(Dual *dual, Error *error)
{
    const double *zeros = dual->features + dual->feature_count * MOST_SEQUENCES;
    Pool *pool = pool_open(1, error);
    Gram *gram = pool ? gram_open(shape_for(dual->count), pool, error) : NULL;
    for (double *values = dual->features; gram && values < zeros; values += MOST_SEQUENCES) {
        Moments moments = {0};
        for (size_t i = 0; i < dual->count; i++)
            moments_add(&moments, values[i]);
        double factor = 1 / sqrt(moments.squares / (double)dual->count + FAINT_VARIANCE);
        for (size_t i = 0; i < dual->count; i++)
            values[i] = (values[i] - moments.mean) * factor;
        gram_put(gram, 0, 0, PRECISION_F64, values, zeros, dual->count);
        gram_end_row(gram, 0, &dual->products);
    }
    if (gram)
        gram_flush(gram, 0, &dual->products);
    gram_close(gram);
    pool_close(pool);
    return gram != NULL;
}

static bool invert(Dual *dual, double penalty)
{
    Triangle *system = &dual->system;
    triangle_clear(system);
    memcpy(system->cells, dual->products.cells, (size_t)triangle_bytes(dual->count, 0));
    for (size_t i = 0; i < dual->count; i++) {
        *triangle_at(system, i, i) += penalty;
        *triangle_extra_at(system, i, i) = 1;
    }
    if (!cholesky_factor(system, NULL, NULL))
        return false;
    cholesky_substitute(system);
    return true;
}

/* Left out, a sequence misses by its residual over 1 less its leverage. Folds only group them. */
static TrialScore leave_each_out(const Dual *dual, double penalty)
{
    size_t count = dual->count;
    TrialScore score = {MAX_FOLDS, .penalty = {PENALTY_RIDGE, {penalty, penalty}}, .rows = count};
    double variance = 1;
    for (size_t label = 0; label < dual->class_count; label++)
        variance -= dual->shares[label] * dual->shares[label];
    for (size_t i = 0; i < count; i++) {
        double inverse_sums[MAX_CLASSES + 1] = {0}, squares = 0, highest = -INFINITY;
        for (size_t j = 0; j < count; j++)
            inverse_sums[dual->labels[j]] += *triangle_extra_at(&dual->system, i, j);
        double rest = penalty * *triangle_extra_at(&dual->system, i, i) - 1 / (double)count;
        bool right = false;
        for (size_t label = 0; label < dual->class_count; label++) {
            double miss = (penalty * inverse_sums[label] - dual->shares[label]) / rest;
            bool own = label == dual->labels[i];
            squares += miss * miss / variance;
            right = own - miss > highest ? own : right;
            highest = fmax(highest, own - miss);
        }
        size_t fold = i % MAX_FOLDS, in_fold = (count - fold + MAX_FOLDS - 1) / MAX_FOLDS;
        score.far[fold] = score.folds[fold] += squares / (double)in_fold;
        score.one_step = score.overall += squares / (double)count;
        score.right_labels += right;
    }
    return score;
}

static bool score_penalties(Dual *dual, TrialScore *score, Error *error)
{
    static const double per_feature[] = {1, 0.3, 0.1, 0.03, 0.01};
    if (!triangle_allocate(&dual->products, dual->count, 0, error) ||
        !triangle_allocate(&dual->system, dual->count, dual->count, error) ||
        !multiply_standardised(dual, error))
        return false;
    for (size_t i = 0; i < dual->count; i++)
        dual->shares[dual->labels[i]] += 1 / (double)dual->count;
    for (size_t i = 0; i < COUNT_OF(per_feature) && dual->shares[*dual->labels] < 0.999; i++) {
        double penalty = penalty_shifted(per_feature[i] * (double)dual->feature_count, 0);
        TrialScore tried = invert(dual, penalty) ? leave_each_out(dual, penalty) : *score;
        if (tried.overall < score->overall)
            *score = tried;
    }
    return true;
}

bool sequence_trial_run(const Sample *sample, InputStage *stage, Reservoir *reservoir, void *state,
                        TrialScore *score, Error *error)
{
    Dual dual = {.feature_count = spec_feature_count(stage->spec),
                 .class_count = sample->labels.count};
    dual.features = cells_allocate((dual.feature_count + 1) * MOST_SEQUENCES, error);
    bool ok = dual.features && pool_sequences(&dual, sample, stage, reservoir, state, error) &&
              (dual.count < FEWEST_SEQUENCES || score_penalties(&dual, score, error));
    cells_free(dual.features);
    triangle_free(&dual.products);
    triangle_free(&dual.system);
    return ok;
}

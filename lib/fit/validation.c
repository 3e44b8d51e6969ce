#include "fit/validation.h"

#include <math.h>

#include "base/memory.h"

static bool add_up_folds(Validation *validation, Error *error)
{
    const Sums *sums = validation->sums;
    for (size_t i = 0; i < sums->fold_count; i++)
        if (sums->folds[i].rows > 0)
            validation->folds[validation->fold_count++] = &sums->folds[i];
    validation->all = validation->folds[0];
    if (validation->fold_count == 1)
        return true;
    if (!fold_allocate(&validation->total, sums->slot_count, sums->output_count, error))
        return false;
    for (size_t i = 0; i < validation->fold_count; i++)
        fold_add(&validation->total, validation->folds[i]);
    validation->all = &validation->total;
    return true;
}

bool validation_open(Validation *validation, const Sums *sums, Error *error)
{
    *validation = (Validation){.sums = sums};
    if (!add_up_folds(validation, error))
        return false;
    for (size_t i = 0; i < min_size(pool_size(sums->pool), validation->fold_count); i++)
        if (!ridge_allocate(&validation->ridges[i], sums, error))
            return false;
    validation->squares = allocate((MAX_FOLDS + 2) * sums->output_count, sizeof(double), error);
    if (!validation->squares)
        return false;
    validation->training_squares = validation->squares + MAX_FOLDS * sums->output_count;
    validation->inverse_variances = validation->training_squares + sums->output_count;
    for (size_t i = 0; i < sums->output_count; i++) {
        double spread = validation_output_variance(validation, i);
        validation->inverse_variances[i] = spread > 0 ? 1 / spread : 0;
    }
    return true;
}

void validation_close(Validation *validation)
{
    fold_free(&validation->total);
    for (size_t i = 0; i < MAX_FOLDS; i++)
        ridge_free(&validation->ridges[i]);
    downdate_close(validation->downdate);
    free(validation->squares);
    *validation = (Validation){0};
}

static double variance(const Fold *fold, double sum, double squares)
{
    double rows = fold->weight, mean = sum / rows;
    return fmax(squares / rows - mean * mean, 0);
}

double validation_output_variance(const Validation *validation, size_t output)
{
    const Fold *all = validation->all;
    return variance(all, all->outputs[output].sum, all->outputs[output].squares);
}

double validation_slot_variance(const Validation *validation, size_t slot)
{
    const Fold *all = validation->all;
    return variance(all, *fold_sum_at(all, slot), *triangle_at(&all->products, slot, slot));
}

typedef struct {
    Validation *validation;
    Penalty penalty;
    bool downdated;
} FoldJob;

/* It does not count for classes, whose votes are bounded. */
static double cancellation_of(const Validation *validation, const Ridge *ridge)
{
    if (validation->sums->goal->classify || validation->sums->allows_cancelling)
        return 0;
    size_t outputs = validation->sums->output_count;
    double sum = 0;
    for (size_t slot = 0; slot < ridge->system.size && slot < validation->sums->slot_count;
         slot++) {
        double squares = 0;
        for (size_t i = 0; i < outputs; i++) {
            double weight = ridge_weight(ridge, i, slot);
            squares += weight * weight * validation->inverse_variances[i];
        }
        sum += squares * validation_slot_variance(validation, slot);
    }
    return sum / (double)outputs;
}

static void score_fold(void *context, size_t index, unsigned worker)
{
    const FoldJob *run = context;
    Validation *validation = run->validation;
    size_t outputs = validation->sums->output_count;
    bool few_workers = pool_size(validation->sums->pool) < validation->fold_count;
    Ridge *ridge = &validation->ridges[few_workers ? worker : index];
    double *squares = validation->squares + index * outputs;
    const Fold *fold = validation->folds[index];
    if (run->downdated)
        ridge_adopt(ridge, validation->all, fold, run->penalty,
                    downdate_weights(validation->downdate, index));
    bool fitted =
        run->downdated || ridge_fit(ridge, validation->all, fold, run->penalty, NULL, NULL);
    validation->cancellation[index] = fitted ? cancellation_of(validation, ridge) : 0;
    if (fitted)
        ridge_score(ridge, fold, squares);
    else
        for (size_t i = 0; i < outputs; i++)
            squares[i] = INFINITY;
}

static double fold_error(const Validation *validation, size_t fold)
{
    size_t outputs = validation->sums->output_count;
    double sum = 0;
    for (size_t i = 0; i < outputs; i++) {
        double spread = validation_output_variance(validation, i);
        sum += validation->squares[fold * outputs + i] / (spread > 0 ? spread : INFINITY);
    }
    sum /= (double)outputs * validation->folds[fold]->weight;
    return isfinite(sum) ? sum : INFINITY;
}

static bool is_latest(const Validation *validation, Penalty penalty)
{
    bool same = validation->latest.mode == penalty.mode;
    for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
        same = same && validation->latest.on[group] == penalty.on[group];
    return same;
}

static void score_folds(FoldJob *job, double *fold_errors)
{
    Validation *validation = job->validation;
    if (job->downdated || !is_latest(validation, job->penalty))
        pool_run(validation->sums->pool, score_fold, job, validation->fold_count);
    validation->latest = job->downdated ? (Penalty){0} : job->penalty;
    for (size_t fold = 0; fold < validation->fold_count; fold++)
        fold_errors[fold] = fold_error(validation, fold);
}

void validation_run(Validation *validation, Penalty penalty, double *fold_errors)
{
    score_folds(&(FoldJob){validation, penalty, false}, fold_errors);
}

bool validation_allow_bounds(Validation *validation, Error *error)
{
    const Sums *sums = validation->sums;
    /* Where a fold's fit can pass through its rows, the bounds stay near 0 and only mislead. */
    if (validation->all->rows <= 2 * sums->slot_count ||
        !downdate_pays(sums->slot_count, sums->output_count))
        return true;
    validation->downdate = downdate_open(sums, validation->folds, validation->fold_count, error);
    return validation->downdate != NULL;
}

bool validation_start_bounds(Validation *validation, Penalty penalty)
{
    const Sums *sums = validation->sums;
    Ridge *whole = &validation->ridges[0];
    if (!validation->downdate ||
        !downdate_pays(ridge_slot_count(whole, penalty), sums->output_count) ||
        !ridge_fit(whole, validation->all, NULL, penalty, sums->pool, NULL))
        return false;
    downdate_start(validation->downdate, whole);
    return true;
}

DowndateState validation_raise_bounds(Validation *validation, Penalty penalty, double *fold_errors)
{
    DowndateState state = downdate_advance(validation->downdate);
    score_folds(&(FoldJob){validation, penalty, true}, fold_errors);
    return state;
}

void validation_use_slots(Validation *validation, size_t count)
{
    validation->latest = (Penalty){0};
    for (size_t i = 0; i < MAX_FOLDS; i++)
        validation->ridges[i].most_slots = count;
}

bool transfer_errors(const Sums *sums, Penalty penalty, double *errors, Error *error)
{
    Validation validation = {0};
    Fold half = {0};
    bool ok = validation_open(&validation, sums, error) &&
              fold_allocate(&half, sums->slot_count, sums->output_count, error);
    size_t cuts[] = {0, validation.fold_count / 2, validation.fold_count};
    for (size_t side = 0; ok && side < 2; side++) {
        fold_clear(&half);
        for (size_t i = cuts[side]; i < cuts[side + 1]; i++)
            fold_add(&half, validation.folds[i]);
        bool fitted = ridge_fit(&validation.ridges[0], validation.all, &half, penalty, NULL, NULL);
        for (size_t i = cuts[side]; i < cuts[side + 1]; i++) {
            if (fitted)
                ridge_score(&validation.ridges[0], validation.folds[i],
                            validation.squares + i * sums->output_count);
            errors[i] = fitted ? fold_error(&validation, i) : INFINITY;
        }
    }
    fold_free(&half);
    validation_close(&validation);
    return ok;
}

double validation_error(const Validation *validation, size_t output)
{
    double sum = 0;
    for (size_t fold = 0; fold < validation->fold_count; fold++)
        sum += validation->squares[fold * validation->sums->output_count + output];
    return isfinite(sum) ? sqrt(sum / validation->all->weight) : NAN;
}

#include "fit/solve.h"

#include <math.h>

#include "base/memory.h"

enum { FEWEST_ROWS = 2, FEWEST_SEARCHED_ROWS = 16 };

/* Squares below this have lost digits to underflow. */
#define SMALLEST_SQUARES 1e-270

/* With so many like features, the best penalty goes by their number, and hardly by the data. */
#define POOLED_FEATURES_PER_PENALTY 20

static bool check_rows(const Sums *sums, Penalty penalty, Error *error)
{
    unsigned fewest = penalty.mode == PENALTY_SEARCH ? FEWEST_SEARCHED_ROWS : FEWEST_ROWS;
    if (sums->rows < fewest && recipe_pools(&sums->spec->recipe))
        return FAIL(error, "--pool needs several labelled sequences; keep them apart with --key");
    if (sums->rows < fewest)
        return FAIL(error,
                    "too few rows: %u can be fitted, and it takes at least %u; give more data, or "
                    "a shorter --washout or --horizon",
                    (unsigned)sums->rows, fewest);
    if (sums->goal->classify && sums->labels.count < 2)
        return FAIL(error, "every fitted row has the label %s; give rows of at least two classes",
                    QUOTED(sums->labels.items[0]));
    return true;
}

static bool check_scales(const Validation *validation, Error *error)
{
    const Sums *sums = validation->sums;
    for (size_t i = 0; i < sums->output_count; i++) {
        const OutputSums *output = &validation->all->outputs[i];
        if (output->squares < SMALLEST_SQUARES && output->sum != 0)
            return FAIL(error, "the target %s varies too little to square; rescale it",
                        QUOTED(sums->goal->targets[i / sums->goal->horizon_count].column.name));
    }
    return true;
}

static bool start_readout(const Validation *validation, Readout *readout, Error *error)
{
    const Sums *sums = validation->sums;
    if (!goal_copy(&readout->goal, sums->goal, error) ||
        !text_list_add_all(&readout->labels, &sums->labels, error) ||
        !text_list_sort(&readout->labels, error))
        return false;
    if (!readout_allocate_on(readout, &sums->blocks, sums->spec->recipe.precision, error))
        return false;
    readout->rows = sums->rows;
    for (size_t i = 0; i < readout->feature_count; i++) {
        size_t slot = sums_slot(sums, i);
        readout->feature_means[i] =
            sums->origins[slot] + *fold_sum_at(validation->all, slot) / validation->all->weight;
        readout->feature_variances[i] = validation_slot_variance(validation, slot);
    }
    for (size_t i = 0; i < readout->output_count; i++)
        readout->errors[i] = (OutputErrors){NAN, NAN, NAN, NAN, NAN};
    return true;
}

/* Which of the sums' outputs this one of the readout's is. */
static size_t summed_output(const Sums *sums, const Readout *readout, size_t output)
{
    if (!sums->goal->classify)
        return output;
    return text_list_find(&sums->labels, span_of(readout->labels.items[output]));
}

static bool fit_weights(Validation *validation, const Fold *left_out, Readout *readout,
                        const Reporter *reporter, Error *error)
{
    const Sums *sums = validation->sums;
    Ridge *ridge = &validation->ridges[0];
    if (!ridge_fit(ridge, validation->all, left_out, readout->penalty, sums->pool, reporter))
        return FAIL(error,
                    "the fit is singular, because some states are constant or follow from others; "
                    "raise %s, or leave it out to have the penalties chosen",
                    readout->penalty.mode == PENALTY_RIDGE ? "--ridge" : "--penalty");
    for (size_t i = 0; i < readout->output_count; i++) {
        size_t output = summed_output(sums, readout, i);
        double *weights = readout->weights + i * readout->feature_count;
        double intercept = ridge_intercept(ridge, output);
        for (size_t j = 0; j < readout->feature_count; j++) {
            weights[j] = ridge_weight(ridge, output, sums_slot(sums, j));
            intercept -= weights[j] * sums->origins[sums_slot(sums, j)];
        }
        readout->intercepts[i] = intercept + sums->origins[sums->slot_count + output];
        /* A weight that is not finite makes the intercept so too. */
        if (!isfinite(readout->intercepts[i]))
            return FAIL(error, "the weights overflow; rescale the target, or raise the penalty");
    }
    return true;
}

static double root_mean(double squares, uint64_t rows)
{
    return rows > 0 && isfinite(squares) ? sqrt(squares / (double)rows) : NAN;
}

/* Of the fit that fit_weights has just made. */
static void score_training(Validation *validation, Readout *readout)
{
    const Goal *goal = &readout->goal;
    ridge_score(&validation->ridges[0], validation->all, validation->training_squares);
    for (size_t i = 0; i < readout->output_count; i++) {
        size_t output = summed_output(validation->sums, readout, i);
        const OutputSums *summed = &validation->all->outputs[output];
        OutputErrors *errors = &readout->errors[i];
        errors->deviation = sqrt(validation_output_variance(validation, output));
        errors->training = root_mean(validation->training_squares[output], readout->rows);
        if (goal->horizons[i % goal->horizon_count] > 0)
            errors->persistence = root_mean(summed->persistence_squares, summed->persistence_rows);
    }
}

static void score_folds(Validation *validation, Penalty linear, Readout *readout)
{
    const Sums *sums = validation->sums;
    FoldErrors *folds = &readout->folds;
    folds->count = validation->fold_count;
    for (size_t i = 0; i < folds->count; i++)
        folds->rows[i] = validation->folds[i]->rows;
    /* First, since the search may have ended with this very run. */
    validation_run(validation, readout->penalty, folds->held_out);
    for (size_t i = 0; i < readout->output_count; i++)
        readout->errors[i].held_out = validation_error(validation, summed_output(sums, readout, i));
    validation_run(validation, linear, folds->linear);
    for (size_t i = 0; i < readout->output_count; i++)
        readout->errors[i].linear = validation_error(validation, summed_output(sums, readout, i));
}

static bool fit_and_score(Validation *validation, SearchLead *lead, Readout *readout,
                          const Reporter *reporter, Error *error)
{
    bool searching = readout->penalty.mode == PENALTY_SEARCH, folded = validation->fold_count > 1;
    if (searching && !folded)
        return FAIL(error, "there is only one fold, as in sums made with --ridge, so none can be "
                           "held out to choose the penalties; give --ridge or --penalty");
    if (searching && !validation_allow_bounds(validation, error))
        return false;
    Penalty linear = folded ? search_linear(validation) : readout->penalty;
    if (searching)
        readout->penalty = search_pair(validation, linear, lead, reporter);
    while (!fit_weights(validation, NULL, readout, reporter, error)) {
        /* At the edge of rounding, every fold may be solved and yet not the whole. */
        if (!searching ||
            (isinf(readout->penalty.on[GROUP_TAPS]) && isinf(readout->penalty.on[GROUP_UNITS])))
            return false;
        readout->penalty.on[GROUP_TAPS] *= 10;
        readout->penalty.on[GROUP_UNITS] *= 10;
    }
    score_training(validation, readout);
    if (folded)
        score_folds(validation, linear, readout);
    return true;
}

static bool prepare(Sums *sums, Validation *validation, Penalty penalty, Readout *readout,
                    Error *error)
{
    if (penalty.mode == PENALTY_SEARCH && recipe_pools(&sums->spec->recipe)) {
        double usual = ceil((double)sums->blocks.features / POOLED_FEATURES_PER_PENALTY);
        penalty = (Penalty){PENALTY_RIDGE, {usual, usual}};
    }
    readout->penalty = penalty;
    return sums_settle(sums, error) && check_rows(sums, penalty, error) &&
           validation_open(validation, sums, error) && check_scales(validation, error) &&
           start_readout(validation, readout, error);
}

bool solve_following(Sums *sums, Penalty penalty, SearchLead *lead, Readout *readout,
                     const Reporter *reporter, Error *error)
{
    Validation validation = {0};
    bool ok = prepare(sums, &validation, penalty, readout, error) &&
              fit_and_score(&validation, lead, readout, reporter, error);
    validation_close(&validation);
    return ok;
}

bool solve_readout(Sums *sums, Penalty penalty, Readout *readout, const Reporter *reporter,
                   Error *error)
{
    return solve_following(sums, penalty, &(SearchLead){0}, readout, reporter, error);
}

bool solve_without_fold(Sums *sums, Penalty penalty, size_t fold, Readout *readout, Error *error)
{
    Validation validation = {0};
    bool ok = prepare(sums, &validation, penalty, readout, error) &&
              fit_weights(&validation, validation.folds[fold], readout, NULL, error);
    validation_close(&validation);
    return ok;
}

bool solve_around(Sums *sums, Penalty penalty, int *decades, bool moves, Readout *readout,
                  Error *error)
{
    Validation validation = {0};
    bool ok = prepare(sums, &validation, penalty, readout, error);
    if (ok && penalty.mode == PENALTY_SEARCH)
        readout->penalty = search_around(&validation, decades, moves);
    ok = ok && fit_weights(&validation, NULL, readout, NULL, error);
    if (ok) {
        ridge_score(&validation.ridges[0], validation.all, validation.training_squares);
        readout->errors[0] = (OutputErrors){
            sqrt(validation_output_variance(&validation, 0)),
            sqrt(validation.training_squares[0] / validation.all->weight), NAN, NAN, NAN};
    }
    validation_close(&validation);
    return ok;
}

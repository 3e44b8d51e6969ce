#include "fit/transfer.h"

#include <math.h>

#include "fit/validation.h"

static double fold_error(Validation *validation, const Fold *fold)
{
    size_t outputs = validation->sums->output_count;
    double sum = 0;
    ridge_score(&validation->ridges[0], fold, validation->squares);
    for (size_t i = 0; i < outputs; i++) {
        double variance = validation_output_variance(validation, i);
        sum += variance > 0 ? validation->squares[i] / variance : 0;
    }
    return isfinite(sum) ? sum / (double)outputs / (double)fold->rows : INFINITY;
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
        for (size_t i = cuts[side]; i < cuts[side + 1]; i++)
            errors[i] = fitted ? fold_error(&validation, validation.folds[i]) : INFINITY;
    }
    fold_free(&half);
    validation_close(&validation);
    return ok;
}

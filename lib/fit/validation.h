/* Cross-validation from the sums alone: each fold is scored by a fit to all the others. */
#ifndef ESN_FIT_VALIDATION_H
#define ESN_FIT_VALIDATION_H

#include "fit/downdate.h"

/* Start from {0}. */
typedef struct {
    const Sums *sums;
    size_t fold_count;
    const Fold *folds[MAX_FOLDS]; /* those that have rows */
    const Fold *all;              /* their total */
    Fold total;                   /* holds that, if there are several */
    Ridge ridges[MAX_FOLDS];      /* at least one */
    Downdate *downdate;           /* if it can pay */
    Penalty latest;               /* whose exact scores these are, if its mode is no search */
    double *training_squares;     /* [output]; room for the caller's own */
    double *inverse_variances;    /* [output]; 0 for a constant one */
    double *squares;              /* [fold][output] squared errors in the latest validation */
    /*
     * Of that run's fits: the variance of a prediction if its features were independent, over the
     * target's. It is large when weights cancel each other.
     */
    double cancellation[MAX_FOLDS];
} Validation;

/* The sums must be settled, and have rows. */
bool validation_open(Validation *validation, const Sums *sums, Error *error);
void validation_close(Validation *validation);

/* On all the rows. */
double validation_output_variance(const Validation *validation, size_t output);
double validation_slot_variance(const Validation *validation, size_t slot);

/* Needs two folds. Fills in FoldErrors.held_out; a fold that cannot be fitted gets infinity. */
void validation_run(Validation *validation, Penalty penalty, double *fold_errors);
/* Needs two folds. Makes room for bounds, if they would help a search of these sums. */
bool validation_allow_bounds(Validation *validation, Error *error);
/* False if bounds would not come much sooner than the errors. The penalties must be above 0. */
bool validation_start_bounds(Validation *validation, Penalty penalty);
/* After that, gives lower bounds on the errors, which are closer with each call. */
DowndateState validation_raise_bounds(Validation *validation, Penalty penalty, double *fold_errors);
/* From now on, fits take only the first slots: all of them, or whole panels that hold the taps. */
void validation_use_slots(Validation *validation, size_t count);
/* An output's root mean square error in the latest run, or NaN. */
double validation_error(const Validation *validation, size_t output);

/*
 * How well a fit carries over to another period. A held-out fold lies between fitted ones, which
 * hides drift, so here each half of the folds is scored by a fit to the other half alone.
 */
bool transfer_errors(const Sums *sums, Penalty penalty, double *errors, Error *error);

#endif

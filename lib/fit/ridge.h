/* One ridge regression on sums, and its error on other sums. */
#ifndef ESN_FIT_RIDGE_H
#define ESN_FIT_RIDGE_H

#include "fit/readout.h"

/*
 * Pooled features differ widely in size, so each is penalised as if it were standardised. This is
 * added to its variance, so that the rounding of one that hardly varies is not magnified.
 */
#define FAINT_VARIANCE 1e-10

/* Working space for one thread, holding the latest fit. Start from {0}. */
typedef struct {
    const Sums *sums;
    size_t most_slots; /* those after them are left out */
    Triangle system;   /* laid out as a fold's products; it stops after the taps if units are out */
    double rows;
    double *totals; /* of each row of a fold's products, on the fitted rows */
    double *used;   /* 1 for each such row that takes part, else 0 */
} Ridge;

bool ridge_allocate(Ridge *ridge, const Sums *sums, Error *error);
void ridge_free(Ridge *ridge);

/* Fits the rows of `all` but those of `left_out`, which may be NULL. False if that is singular. */
bool ridge_fit(Ridge *ridge, const Fold *all, const Fold *left_out, Penalty penalty, Pool *pool,
               const Reporter *reporter);
/* The size of the system that it solves. */
size_t ridge_slot_count(const Ridge *ridge, Penalty penalty);
/* Holds `weights`, which are [output][slot of the system], as if ridge_fit had found them. */
void ridge_adopt(Ridge *ridge, const Fold *all, const Fold *left_out, Penalty penalty,
                 const double *weights);
/* The sum of the output on the fitted rows. */
double ridge_output_total(const Ridge *ridge, size_t output);
double ridge_weight(const Ridge *ridge, size_t output, size_t slot);
/* Between values that are reduced by their origins. */
double ridge_intercept(const Ridge *ridge, size_t output);
/* Each output's sum of squared errors on the rows of `fold`. */
void ridge_score(const Ridge *ridge, const Fold *fold, double *squares);

#endif

/* Scores a closed loop on a sample: each fold is run free by the weights fitted to the others. */
#ifndef ESN_TUNE_FREE_RUN_H
#define ESN_TUNE_FREE_RUN_H

#include "tune/sample.h"
#include "tune/tuning.h"

/* About what free_run_score takes, beside the sums. */
double free_run_bytes(const Spec *spec);

/*
 * `fit` was solved from `sums`, which hold the sample's fitted rows. Starting from its penalties,
 * finds those with the least error in runs of at most `length` rows.
 */
bool free_run_score(const Spec *spec, const Sample *sample, Sums *sums, const Readout *fit,
                    size_t length, TrialScore *score, Error *error);

#endif

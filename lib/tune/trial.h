/* Fits one candidate to a sample, and scores it on the folds. */
#ifndef ESN_TUNE_TRIAL_H
#define ESN_TUNE_TRIAL_H

#include "tune/sample.h"
#include "tune/tuning.h"

typedef struct {
    const Spec *inputs; /* calibrated; its recipe is not used */
    const Sample *sample;
    size_t run_length; /* of a free run, or 0 to keep the loop open */
    unsigned threads;
    size_t most_folds;     /* or 0 */
    bool tolls_cancelling; /* as esn-fit does; it blurs a comparison of reservoirs */
} TrialSetting;

/* `spec` starts from {0}, and is to be freed even after a failure. */
bool candidate_make_spec(const Candidate *candidate, const Spec *inputs, Spec *spec, Error *error);

double trial_memory_bytes(const TrialSetting *setting, const Candidate *candidate);

/* A candidate that diverges or cannot be solved is no failure: it gets no folds, and the reason. */
bool trial_run(const TrialSetting *setting, const Candidate *candidate, TrialScore *score,
               Error *error);

#endif

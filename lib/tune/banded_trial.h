/* Fits one design to the start of the texts, just as esn-fit would, and scores it on the rows
 * after. */
#ifndef ESN_TUNE_BANDED_TRIAL_H
#define ESN_TUNE_BANDED_TRIAL_H

#include "tune/sampler.h"

typedef struct {
    Recipe recipe; /* settled */
    OutlookSettings outlook;
} Design;

/* Gives calibrated inputs these seasons, and the longest gap that goes with them. */
bool spec_take_outlook(Spec *spec, const OutlookSettings *outlook, Error *error);

typedef struct {
    const Spec *inputs; /* calibrated */
    const Corpus *corpus;
    GoalRequest *request;
    unsigned threads;
    uint64_t max_memory;
} BandedSetting;

/* Geometric means over the outputs, relative to the last value's. Infinite without a fit. */
typedef struct {
    double absolute;
    double squared; /* as a root */
    uint64_t rows;  /* that it saw */
} BandedScore;

/* A design that cannot be fitted is no failure here: the final fit will give the reason. */
bool banded_trial_run(const BandedSetting *setting, const Design *design, BandedScore *score,
                      Error *error);

#endif

/* From texts to a tuned readout: calibrate, sample, search, and fit the choice to every row. */
#ifndef ESN_TUNE_TUNER_H
#define ESN_TUNE_TUNER_H

#include "flow/trainer.h"
#include "tune/banded_search.h"
#include "tune/sample_search.h"

/* Start from {options}. It must not move. */
typedef struct {
    TunerOptions options;
    const Rereadable *calibrated[MAX_MARKERS]; /* as many as a repeated option can name */
    size_t calibrated_count;
    Survey survey;
    OutlookSettings found; /* as calibration left them */
    BandedSearch banded;
    SampleSearch plain;

    Candidate candidate; /* of the final fit */
    GoalRequest request;
    Spec spec;
    Trainer trainer;
    Readout readout;
} Tuner;

bool tuner_search(Tuner *tuner, Error *error);
/* Makes `spec` and `readout`. */
bool tuner_fit(Tuner *tuner, Error *error);
void tuner_close(Tuner *tuner);

#endif

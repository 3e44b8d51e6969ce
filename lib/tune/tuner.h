/* From texts to a tuned readout: calibrate, sample, search, and fit the choice to every row. */
#ifndef ESN_TUNE_TUNER_H
#define ESN_TUNE_TUNER_H

#include "flow/trainer.h"
#include "tune/banded_search.h"
#include "tune/loop_search.h"
#include "tune/tuning.h"

/* All that it points to must outlive the tuner. */
typedef struct {
    Spec *inputs;  /* named, with their rules; the tuner calibrates them */
    Recipe recipe; /* the seed, the units, and a precision that may be UNSET */
    GoalRequest *goal;
    Corpus corpus;
    unsigned trials;
    bool simulate;
    unsigned run_length; /* 0 chooses one */
    unsigned threads;
    uint64_t max_memory;
} TunerOptions;

/* Start from {options}. It must not move. */
typedef struct {
    TunerOptions options;
    const Rereadable *calibrated[MAX_MARKERS]; /* as many as a repeated option can name */
    size_t calibrated_count;
    Survey survey;
    OutlookSettings found; /* as calibration left them */
    BandedSearch banded;

    /* Of the plain search. */
    Goal goal;
    Sample sample;
    Tuning tuning;
    size_t run_length;    /* 0 with an open loop */
    const Trial *choice;  /* NULL if a banded design was chosen */
    TrialScore as_fitted; /* its score with the penalties of the final fit */
    LoopSearch loops;
    double rival_error;           /* that choice's, scored as the loop fits were */
    const LoopTrial *loop_choice; /* if it beat that */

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

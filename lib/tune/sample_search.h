/* Chooses the model of a plain readout on a sample: a reservoir, or a loop fit that beats it. */
#ifndef ESN_TUNE_SAMPLE_SEARCH_H
#define ESN_TUNE_SAMPLE_SEARCH_H

#include "tune/loop_search.h"
#include "tune/tuner_options.h"
#include "tune/tuning.h"

/* Start from {options}. It must not move. */
typedef struct {
    const TunerOptions *options;
    Goal goal;
    Sample sample;
    Tuning tuning;
    size_t run_length;    /* 0 with an open loop */
    const Trial *choice;  /* NULL if a banded design was chosen */
    TrialScore as_fitted; /* its score with the penalties of the final fit */
    LoopSearch loops;
    double rival_error;           /* that choice's, scored as the loop fits were */
    const LoopTrial *loop_choice; /* if it beat that */
} SampleSearch;

/* Refuses what no search could take, before any row is read. */
bool sample_search_check(const TunerOptions *options, Error *error);
/* The options' inputs are calibrated. Close it even if this fails. */
bool sample_search(SampleSearch *search, const Corpus *corpus, Error *error);
Candidate sample_search_winner(const SampleSearch *search);
void sample_search_close(SampleSearch *search);

#endif

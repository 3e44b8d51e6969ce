/*
 * Scores a spec that pools. Sequences are far fewer than their features, so they are fitted in the
 * dual form, where one inverse gives the error of each when it is left out.
 */
#ifndef ESN_TUNE_SEQUENCE_TRIAL_H
#define ESN_TUNE_SEQUENCE_TRIAL_H

#include "reservoir/input_stage.h"
#include "reservoir/reservoir.h"
#include "tune/sample.h"
#include "tune/tuning.h"

/* Fewer tell nothing about which reservoir is better, and are too few to pool unasked. */
enum { FEWEST_SEQUENCES = 2 * MAX_FOLDS };

double sequence_trial_bytes(const Spec *spec);

/* `stage` has the spec, and `state` is scratch. With too few sequences, `score` stays as it is. */
bool sequence_trial_run(const Sample *sample, InputStage *stage, Reservoir *reservoir, void *state,
                        TrialScore *score, Error *error);

#endif

/*
 * Which candidates to try next, and which to keep. Trials come in rounds, and a round depends only
 * on the scores of the rounds before it, so its trials may run in any order.
 */
#ifndef ESN_TUNE_TUNING_H
#define ESN_TUNE_TUNING_H

#include "fit/readout.h"
#include "tune/candidate.h"

enum { TRIALS_PER_ROUND = 4 };

/* Held-out mean squared errors, over the target's variance. */
typedef struct {
    size_t fold_count; /* 0 if the candidate could not be fitted */
    double folds[MAX_FOLDS];
    double far[MAX_FOLDS]; /* by a fit to the other half; in a closed loop, the same as `folds` */
    double overall;
    double one_step; /* the same with the loop open */
    double
        over_persistence; /* the geometric mean of the outputs' rms errors over the last value's */
    Penalty penalty;
    double firm_penalty; /* on the units; a weaker one counts against the candidate */
    size_t right_labels; /* of pooled sequences, each left out in turn */
    uint64_t rows;       /* that were fitted */
} TrialScore;

typedef struct {
    Candidate candidate;
    TrialScore score; /* for the caller to fill in */
    size_t family;    /* the start that it descends from */
    size_t parent;
    Move move;     /* that led here from the parent */
    bool followed; /* that move's lesson has been used */
} Trial;

/* Start from {0}. */
typedef struct {
    Space space;
    Random random;
    Trial *trials;
    size_t count, budget;
} Tuning;

bool tuning_open(Tuning *tuning, const Space *space, size_t budget, Error *error);
void tuning_close(Tuning *tuning);

/* Appends the next round, and gives its size: 0 at the end. The first is the defaults alone. */
size_t tuning_propose(Tuning *tuning);

/* The best trial whose gain over the defaults holds across the folds, or else the defaults. */
const Trial *tuning_choice(const Tuning *tuning);

/* Bounded, and 0 where the rival is never wrong, since nothing then tells models apart. */
double log_error_ratio(double error, double rival);
/* With the loop open, and all but `far`. */
TrialScore score_of_fit(const Readout *fit);
/* What trials are ranked by: about the logarithm of a fold's error. Infinite without a fit. */
double score_merit(const TrialScore *score);
size_t score_wins(const TrialScore *score, const TrialScore *rival);
bool score_gain_holds(const TrialScore *score, const TrialScore *rival);

#endif

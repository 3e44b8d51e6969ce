/* Tries loop fits of several shapes on a driven plant, and scores each in held-out free runs. */
#ifndef ESN_TUNE_LOOP_SEARCH_H
#define ESN_TUNE_LOOP_SEARCH_H

#include "tune/loop_fit.h"

enum { LOOP_SHAPES = 6 };

/* The share of the squared error that it takes to displace a reservoir, or an earlier shape. */
#define CLEARLY_LESS 0.8

typedef struct {
    const Spec *inputs;   /* calibrated */
    const Sample *sample; /* whose targets are all fed back */
    const Recipe *asked;  /* the seed and, unless UNSET, the most units */
    const Reporter *reporter;
    unsigned trials, threads;
    size_t fitted_run, scored_run; /* their most rows */
    uint64_t max_memory;
} LoopQuest;

typedef struct {
    Recipe recipe; /* settled; these two are for a fit to all the rows */
    LoopSettings settings;
    double overall; /* the mean squared error, over the target's variance */
} LoopTrial;

/* Start from {0}. It must not move. */
typedef struct {
    size_t count, folds;
    LoopTrial trials[LOOP_SHAPES];
    const LoopTrial *best; /* NULL if none could be fitted */
    bool integrates;       /* the plant, as `best` shows */
    Limits limits;         /* the goal's, and where the target was seen to saturate */
} LoopSearch;

bool loop_search(LoopSearch *search, const LoopQuest *quest, Error *error);

#endif

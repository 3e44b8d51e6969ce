/* What esn-tune was asked for. */
#ifndef ESN_TUNE_TUNER_OPTIONS_H
#define ESN_TUNE_TUNER_OPTIONS_H

#include "tune/sampler.h"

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

static inline const Reporter *tuner_reporter(const TunerOptions *options)
{
    return options->corpus.options->reporter;
}

#endif

/* Decides whether a banded readout suits the data, and on its seasons, scale and size. */
#ifndef ESN_TUNE_BANDED_SEARCH_H
#define ESN_TUNE_BANDED_SEARCH_H

#include "tune/banded_trial.h"

enum { MOST_BANDED_TRIALS = 8 };

/* What calibration saw. */
typedef struct {
    bool forecasts_input; /* a target is also an input */
    bool unlike_keys;
    size_t longest_sequence; /* rows, of those in its sample */
} Survey;

typedef struct {
    Design design;
    BandedScore score;
} BandedTrial;

/* Start from {0}. */
typedef struct {
    bool suits;     /* or else nothing was searched */
    bool contested; /* a plain readout may serve as well, so the choice has a score */
    Design choice;
    BandedTrial trials[MOST_BANDED_TRIALS]; /* the first is the start */
    size_t count, best;
} BandedSearch;

/* The request is in rows. `asked` is the recipe as it was typed, but with a precision. */
bool banded_search(BandedSearch *search, const BandedSetting *setting, const Survey *survey,
                   const Recipe *asked, size_t budget, Error *error);

#endif

/* Everything that turns a state into predictions. Its spec travels beside it. */
#ifndef ESN_FIT_READOUT_H
#define ESN_FIT_READOUT_H

#include "fit/bands.h"
#include "fit/sums.h"
#include "kernel/dense.h"
#include "reservoir/spec.h"

typedef enum {
    PENALTY_SEARCH,   /* choose by cross-validation */
    PENALTY_RIDGE,    /* --ridge: one penalty, on the target itself */
    PENALTY_PAIR,     /* --penalty: restates what a search chose */
    PENALTY_IMPORTED, /* the weights were fitted elsewhere */
} PenaltyMode;

/* Added to the diagonal of the centred Gram matrix. Infinity leaves those features out. */
typedef struct {
    PenaltyMode mode;
    double on[GROUP_COUNT];
} Penalty;

/* One for each band of horizons, or one for them all. Start from {0}, which asks for a search. */
typedef struct {
    size_t count;
    Penalty at[MAX_BANDS];
} BandPenalties;

/* Root mean squares in the target's units; NaN where unknown. */
typedef struct {
    double deviation;   /* of the target about its mean */
    double training;    /* error on the fitted rows */
    double held_out;    /* error across the folds */
    double linear;      /* the same for the best model on the taps alone */
    double persistence; /* error of the target's current value */
} OutputErrors;

/* Mean squared errors over the target's variance, averaged over the outputs. */
typedef struct {
    size_t count; /* 0 without cross-validation */
    uint64_t rows[MAX_FOLDS];
    double held_out[MAX_FOLDS], linear[MAX_FOLDS]; /* infinite if the other folds are singular */
} FoldErrors;

/*
 * How a band did on rows that it had not yet learned from, with the latest counting most. Each is
 * a sum over `rows`.
 */
typedef struct {
    double rows;
    /* Absolute errors, in each key's own long-run spread: ours, and those of two rivals. */
    double absolute, naive_absolute, persistence_absolute;
    double in_units;                     /* ours again, in the unit of each row */
    double squares, persistence_squares; /* in the target's own units */
} BandRecord;

#define MAX_NOISE 1e6

/* How a readout, and its spec's units, were fitted to free runs. See tune/loop_fit.h. */
typedef struct {
    unsigned order; /* 0 if they were not */
    unsigned members, run_length;
    bool integrates;
} LoopSettings;

/* Owns all that it points to. Start from {0}. */
typedef struct Readout {
    Goal goal;
    TextList labels; /* when classifying: one output each, in byte order */
    Blocks blocks;
    size_t feature_count, output_count;
    Precision precision;                       /* of the features */
    double *intercepts;                        /* [output] */
    double *weights;                           /* [output][feature], with persistence folded in */
    OutputErrors *errors;                      /* [output] */
    double *feature_means, *feature_variances; /* on the fitted rows */
    Penalty penalty;                           /* never PENALTY_SEARCH */
    BandPenalties by_band;                     /* none, or several: then `penalty` is the first */
    uint64_t rows;
    bool for_closed_loop; /* then it was trained with `noise`, which may be 0 */
    double noise;
    LoopSettings loop;
    bool predates_bands; /* it came from a file of version 1 */
    FoldErrors folds;    /* from solving; not kept in files */
    Dot *dot;            /* this CPU's kernel for the precision */

    /* A banded readout has no features itself, and its intercepts are the targets' means. */
    size_t band_count; /* for all targets, target by target */
    struct Readout *bands;
    BandRecord record; /* of a band */
} Readout;

/* Makes the zeroed arrays for `goal` and `labels`, which must be set. */
bool readout_allocate(Readout *readout, const Spec *spec, Error *error);
bool readout_allocate_on(Readout *readout, const Blocks *blocks, Precision precision, Error *error);
void readout_free(Readout *readout);

/* The readouts that hold its weights: its bands, or else itself. */
static inline size_t readout_part_count(const Readout *readout)
{
    return readout->bands ? readout->band_count : 1;
}

static inline const Readout *readout_parts(const Readout *readout)
{
    return readout->bands ? readout->bands : readout;
}

double readout_weight_bytes(const Readout *readout);
const Readout *readout_band_of(const Readout *readout, size_t output);

/* Refuses an imported readout that has seen no data, for the sake of `need`, which wants its
 * errors. */
bool readout_check_measured(const Readout *readout, const char *need, Error *error);

/* The error to expect of an output on new rows; if banded, in a row's unit. Always above 0. */
double readout_expected_error(const Readout *readout, size_t output);

/* So many deviations about a numeric output's mean on the fitted rows. An angle has no bounds. */
Range readout_range(const Readout *readout, size_t output, double deviations);

/* Of a group's features, on the fitted rows. */
double readout_mean_variance(const Readout *readout, PenaltyGroup group);

/* Reads exactly feature_count elements, at any alignment that suits their type. */
void readout_predict(const Readout *readout, const void *features, double *outputs);
double readout_predict_output(const Readout *readout, const void *features, size_t output);
/* As readout_predict, but an angle stays the turn that was fitted, and there are no limits. */
void readout_weigh(const Readout *readout, const void *features, double *outputs);

#endif

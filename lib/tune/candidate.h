/* The reservoirs that tuning may try: where it starts, and the moves that lead on from there. */
#ifndef ESN_TUNE_CANDIDATE_H
#define ESN_TUNE_CANDIDATE_H

#include "num/random.h"
#include "reservoir/recipe.h"

typedef struct {
    Recipe recipe; /* settled */
    double noise;  /* as esn-run --noise */
} Candidate;

typedef struct {
    Recipe defaults; /* settled */
    size_t channel_count;
    unsigned washout; /* no candidate remembers much further back than this, or the defaults */
    bool closed_loop; /* then training noise is tried */
    bool any_precision;
} Space;

typedef enum {
    KNOB_SCALE, /* of the input weights */
    KNOB_SPREAD,
    KNOB_BIAS,
    KNOB_GAIN,
    KNOB_SLOWEST,
    KNOB_FASTEST,
    KNOB_MEMORY,
    KNOB_TAPS,
    KNOB_NOISE,
    KNOB_ACTIVATION,
    KNOB_WIRING,
    KNOB_COUNT,
} Knob;

/* Each knob moves along its own ladder of round numbers, by so many rungs. */
typedef struct {
    int rungs[KNOB_COUNT];
} Move;

/* Unlike kinds of reservoir, the most often useful first. Start 0 is the defaults. */
size_t space_start_count(void);
Candidate space_start(const Space *space, size_t index);
/* One that takes as much memory as any. */
Candidate space_largest(const Space *space);

/* Turns one or two of the knobs that `from` has. */
Move space_draw_move(const Space *space, const Candidate *from, Random *random);
Candidate space_move(const Space *space, const Candidate *from, Move move);

bool candidate_same(const Candidate *a, const Candidate *b);

/* A penalty times a power of ten, rounded to one digit so that it prints short. */
double penalty_shifted(double penalty, int decades);

#endif

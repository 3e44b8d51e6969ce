/*
 * Whether a reservoir forgets its start. In each trial a twin begins in another state and is given
 * the same inputs. Distances are the units' rms difference, as a share of what it was at first.
 */
#ifndef ESN_CHECK_ECHO_STATE_H
#define ESN_CHECK_ECHO_STATE_H

#include "num/random.h"
#include "reservoir/reservoir.h"

/* Well above rounding, so that a decoder which forgets only approximately can reach it. */
#define FORGOTTEN_DISTANCE 1e-3

typedef enum {
    VERDICT_FORGETS,
    VERDICT_REMEMBERS,
    VERDICT_DIVERGES,
    VERDICT_UNDECIDED, /* too few rows */
} EchoVerdict;

typedef struct {
    uint64_t rows;
    uint64_t rows_apart; /* up to the last one at which the start was not forgotten */
    uint64_t halved_at;  /* when the distance last reached `next_half` */
    double next_half;
    double first, latest; /* the rms difference, and the distance */
} TwinRun;

/* Start from {0}. */
typedef struct {
    const Spec *spec;
    Reservoir *reservoir;
    void *twin;
    double *noise;
    Random random;
    TwinRun trial;

    uint64_t forgotten;                /* trials that ended well */
    uint64_t most_rows, total_rows;    /* that those took to forget */
    double most_left, most_at_washout; /* distances; NaN until there is one */
    bool stuck;                        /* a trial stopped coming closer, and there are no more */
} EchoStateTest;

bool echo_state_open(EchoStateTest *test, const Spec *spec, Reservoir *reservoir, uint64_t seed,
                     Error *error);
void echo_state_close(EchoStateTest *test);

/* The rows that a trial may take to halve its distance. */
uint64_t echo_state_patience(const Spec *spec);

/* Around each step of `state`. Either is false when the twin diverges. */
bool echo_state_before_step(EchoStateTest *test, const void *state);
bool echo_state_after_step(EchoStateTest *test, const void *state, const double *inputs);
/* At the end of the input: counts a first trial that had forgotten but was still being watched. */
EchoVerdict echo_state_finish(EchoStateTest *test);

#endif

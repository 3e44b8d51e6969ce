/*
 * A few tanh units on a window, beside a linear model, in the form that a loop fit works on.
 * They see the driving inputs' latest rows, and each fed-back input as its level, its change, the
 * change of that and so on, each at its own scale. They give the next change.
 */
#ifndef ESN_TUNE_LOOP_NET_H
#define ESN_TUNE_LOOP_NET_H

#include "fit/readout.h"
#include "num/gram.h"
#include "tune/loop_rows.h"

typedef struct {
    unsigned units, memory;
    unsigned order;  /* rows of each fed-back input */
    bool integrates; /* then the level is not seen */
} LoopShape;

/* One value that the net sees: a difference of some order, so many rows back, standardised. */
typedef struct {
    size_t channel, lag, order;
    size_t target; /* that is fed back to the channel, or SIZE_MAX */
    double mean, factor;
} LoopTerm;

/* Start from {rows, shape}. */
typedef struct {
    const LoopRows *rows;
    LoopShape shape;
    size_t term_count; /* with the constant, which is last */
    LoopTerm *terms;
    /* [unit][term], and then [target][term, unit] */
    size_t weight_count, first_output;
    double *weights;
    double step;     /* the change that an output of 1 stands for */
    double *squares; /* [target]: the mean squared miss of the last loop_net_run */
    double *drives, *scratch;
} LoopNet;

typedef struct {
    double count, squares;
    double changes; /* squared, from each miss to the next of its run */
} RunMisses;

/* Is the row fitted, and its past known? */
bool loop_can_start(const LoopRows *rows, LoopShape shape, size_t row);
size_t loop_weight_count(LoopShape shape, size_t channels, size_t targets);
/* With weights of 0, which repeat the last value. Close it even if this fails. */
bool loop_net_open(LoopNet *net, Error *error);
void loop_net_close(LoopNet *net);

/*
 * Runs free for `length` rows at a time, each run from the true past. With `gram`, adds to `into`
 * each prediction's derivatives by the weights, through the loop, and its miss as the extra value.
 */
RunMisses loop_net_run(LoopNet *net, Stretch stretch, size_t length, Gram *gram, Triangle *into);

/* The same function, as the units of a window spec of its shape and a readout of that. */
void loop_net_set_units(const LoopNet *net, Spec *spec);
void loop_net_set_readout(const LoopNet *net, const Spec *spec, Readout *readout);

#endif

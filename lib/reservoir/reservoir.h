/*
 * Steps a spec. A state is plain bytes that the caller owns, aligned to 8, and all zero at the
 * start of a sequence. It begins with the features: the units, then the taps, newest first.
 */
#ifndef ESN_RESERVOIR_RESERVOIR_H
#define ESN_RESERVOIR_RESERVOIR_H

#include "reservoir/spec.h"

/* Scratch space for one thread. It keeps nothing between calls, so states may be interleaved. */
typedef struct Reservoir Reservoir;

Reservoir *reservoir_open(const Spec *spec, Error *error);
void reservoir_close(Reservoir *reservoir);
/* What an open one takes, from a settled recipe alone. */
size_t reservoir_scratch_bytes(const Spec *spec);

/* The elements that are the whole state: the features, then the window kind's delay line. */
size_t reservoir_state_elements(const Spec *spec);
/* What to allocate for one: those elements, in a multiple of 8. */
size_t reservoir_state_bytes(const Spec *spec);

/* `inputs` are scaled and finite. False when the state has diverged, and is of no more use. */
bool reservoir_step(Reservoir *reservoir, void *state, const double *inputs);

/* Many steps of one sequence, each row's features packed into `features`. */
bool reservoir_run(Reservoir *reservoir, void *state, const double *inputs, size_t rows,
                   void *features);

/*
 * The window kind's step in two halves, so that rows of any sequences can share one matrix
 * product. reservoir_window_bytes is 0 for the other kinds. Sliding updates the delay line and the
 * taps, and copies the window out; expanding turns packed windows into the units of each row.
 */
size_t reservoir_window_bytes(const Spec *spec);
void reservoir_slide(Reservoir *reservoir, void *state, const double *inputs, void *window);
bool reservoir_expand(Reservoir *reservoir, const void *windows, size_t rows, void *const *units);

/* The paper's kinds in parts, for measuring them. A window is md values, oldest row first. */
size_t reservoir_window_length(const Spec *spec);
/* The window r that the latest reservoir_step of this Reservoir used. */
void reservoir_last_window(const Reservoir *reservoir, double *window);
/* units = f(W window + b), in the spec's precision. False as for a step. */
bool reservoir_encode(Reservoir *reservoir, const double *window, void *units);
/* window = D units + intercept. Only for universal. */
void reservoir_decode(const Reservoir *reservoir, const void *units, double *window);

#endif

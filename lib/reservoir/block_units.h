/* The reservoir's units, of any kind, and the parts of their step that the paper's kinds have. */
#ifndef ESN_RESERVOIR_BLOCK_UNITS_H
#define ESN_RESERVOIR_BLOCK_UNITS_H

#include "reservoir/block.h"

/* The block's worker. A window is md values, oldest row first. */
typedef struct Units Units;

/*
 * The window kind's step in two halves, so that rows of any sequences can share one matrix
 * product. After units_defer a step only slides the window, which is the block's hidden part.
 * Expanding turns packed windows into the units of each row, and is false if any has diverged.
 */
void units_defer(Units *units);
bool units_expand(Units *units, const void *windows, size_t rows, void *const *values);

/* The layer, if a step is nothing but the kernel's `advance` of it. Else NULL. */
const Layer *units_sole_layer(const Units *units);

/* The window r that the latest step used. */
void units_last_window(const Units *units, double *window);
/* values = f(W window + b), in the spec's precision. False as for a step. */
bool units_encode(Units *units, const double *window, void *values);
/* window = D values + intercept. Only for universal. */
void units_decode(const Units *units, const void *values, double *window);

#endif

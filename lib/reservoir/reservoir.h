/* Steps the blocks of a spec. A state is plain bytes that the caller owns, aligned to 8. */
#ifndef ESN_RESERVOIR_RESERVOIR_H
#define ESN_RESERVOIR_RESERVOIR_H

#include "base/state_layout.h"
#include "reservoir/block_units.h"

/* Scratch space for one thread. It keeps nothing between calls, so states may be interleaved. */
typedef struct Reservoir Reservoir;

Reservoir *reservoir_open(const Spec *spec, Error *error);
void reservoir_close(Reservoir *reservoir);
/* What an open one takes, from a settled recipe alone. */
size_t reservoir_scratch_bytes(const Spec *spec);

StateLayout reservoir_state_layout(const Spec *spec);
size_t reservoir_state_bytes(const Spec *spec);

/* `inputs` are scaled and finite. False when the state has diverged, and is of no more use. */
bool reservoir_step(Reservoir *reservoir, void *state, const double *inputs);
/* The bytes between the states that reservoir_step_rows makes. */
size_t reservoir_row_stride(const Spec *spec);
/*
 * Steps on from `start` by packed rows of narrowed inputs, and gives how many came before one that
 * diverged. Their states follow a first one in `states`, which is scratch.
 */
size_t reservoir_step_rows(Reservoir *reservoir, const void *start, const void *inputs, size_t rows,
                           char *states, size_t stride);
/* Fails with the remedy for that. */
bool reservoir_diverged(const Spec *spec, Error *error);

Units *reservoir_units(const Reservoir *reservoir);

#endif

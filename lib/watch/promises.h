/* Keeps each prediction until the row that it is about has come. */
#ifndef ESN_WATCH_PROMISES_H
#define ESN_WATCH_PROMISES_H

#include <stdint.h>

#include "base/buffer.h"

typedef struct {
    uint64_t due; /* one more than the age of its row, or 0 */
    double value;
} Promise;

/*
 * Takes the prediction that was made at `age`, which counts a sequence's steps from 0, and leaves
 * the one for that age, or NaN. `ring` starts from {0}.
 */
bool promises_exchange(Buffer *ring, uint32_t horizon, uint64_t age, double *predicted,
                       Error *error);

#endif

/*
 * Jaeger's memory capacity: over each input and each delay from 1 on, the sum of the squared
 * correlations between the delayed input and its best linear readout, on rows that the readout has
 * not seen. It is defined for independent inputs, so it always runs on noise. Only the units are
 * read: taps are exact delays, and would add their own number.
 */
#ifndef ESN_CHECK_CAPACITY_H
#define ESN_CHECK_CAPACITY_H

#include "reservoir/spec.h"

enum { CAPACITY_MOST_READOUTS = 8192 }; /* delays times inputs */

typedef struct {
    size_t delays, training_rows, test_rows;
    double total;        /* NaN until measured */
    const char *skipped; /* why it will not be, or was not */
} Capacity;

/* `delays` may be UNSET, or 0 to skip the measurement. */
Capacity capacity_plan(const Spec *spec, unsigned delays);
/* Beyond spec_memory_bytes. */
double capacity_bytes(const Capacity *capacity, const Spec *spec);
bool capacity_measure(Capacity *capacity, const Spec *spec, uint64_t seed, const Reporter *reporter,
                      Error *error);

#endif

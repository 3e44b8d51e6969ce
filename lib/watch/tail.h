/*
 * How much further than Gaussian noise a column's errors reach. Where large ones come by chance,
 * each alone, new records are to be expected. Where they come in bursts, chance says nothing.
 */
#ifndef ESN_WATCH_TAIL_H
#define ESN_WATCH_TAIL_H

#include <stdbool.h>

/* Start from {0}. Sizes are of errors, in deviations. */
typedef struct {
    double far_count, excess; /* of the far ones, and by how much they outdo Gaussian ones */
    double count, mean, variance;
    double recent, covariance; /* the last sizes less the mean, and how the next follows them */
} Tail;

void tail_add(Tail *tail, double size, bool healthy);
/* In deviations; 0 unless the tail is clearly long and the sizes are independent. */
double tail_length(const Tail *tail);

#endif

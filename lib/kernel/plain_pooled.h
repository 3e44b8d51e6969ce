/*
 * Running statistics of each unit over the sequence so far. A unit's change is from the row before,
 * and is 0 in the first row. Its bend is the change of its change.
 */
#ifndef ESN_KERNEL_PLAIN_POOLED_H
#define ESN_KERNEL_PLAIN_POOLED_H

#include <stddef.h>

/* Each is a run of features, one for each unit. A turn is where rising starts or stops. */
typedef enum {
    POOLED_LARGEST,
    POOLED_SMALLEST,
    POOLED_LARGEST_CHANGE,
    POOLED_SMALLEST_CHANGE,
    POOLED_MEAN,
    POOLED_MEAN_DISTANCE, /* from the mean of the rows before */
    POOLED_MEAN_ABSOLUTE_CHANGE,
    POOLED_MEAN_ABSOLUTE_BEND,
    POOLED_SHARE_RISING,
    POOLED_SHARE_BENDING_UP,
    POOLED_SHARE_TURNING,
    POOLED_STATISTICS
} PooledStatistic;

typedef struct {
    size_t units, units_before; /* the second is how many elements before the features they lie */
} PooledBlock;

/* pool_units of plain_pooled.inc, one unit at a time. */
void pool_f32(const PooledBlock *block, size_t first, float *features, float *hidden);
void pool_f64(const PooledBlock *block, size_t first, double *features, double *hidden);

#endif

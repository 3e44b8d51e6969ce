/*
 * Adds the outer products of a stream of rows to triangles. Rows gather in batches, and a full one
 * goes to the pool while the next fills. Batches are cut by count, so threads change no result.
 */
#ifndef ESN_NUM_GRAM_H
#define ESN_NUM_GRAM_H

#include "base/parallel.h"
#include "kernel/precision.h"
#include "num/triangle.h"

typedef struct Gram Gram;

typedef struct {
    size_t size, extra;  /* of the triangles; `extra` is the most that they will ever use */
    size_t queues;       /* triangles that take rows in turn, each through a batch of its own */
    Precision precision; /* F32 promises that the square part's values are float32 */
} GramShape;

double gram_bytes(GramShape shape);
Gram *gram_open(GramShape shape, Pool *pool, Error *error);
void gram_close(Gram *gram);

/*
 * Sets values of a queue's next row, less their origins, from `first`, a multiple of PANEL. The
 * extra values begin at the first whole panel after `size`. A place that is never set holds 0.
 */
void gram_put(Gram *gram, size_t queue, size_t first, Precision precision, const void *values,
              const double *origins, size_t count);
void gram_end_row(Gram *gram, size_t queue, const Triangle *into);
/* Returns once all the queue's rows are in its triangle, which may then be used or changed. */
void gram_flush(Gram *gram, size_t queue, const Triangle *into);

#endif

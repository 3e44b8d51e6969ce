/* The rows of a sequence that wait for their targets, and the example that each at last makes. */
#ifndef ESN_ONLINE_PENDING_H
#define ESN_ONLINE_PENDING_H

#include "fit/alignment.h"
#include "online/history.h"

/* A slot of the History. */
typedef struct {
    uint64_t usable; /* stepped, and past the washout */
    double notes[];  /* the owner's; then the targets; then, if they must wait, the features */
} PendingRow;

typedef struct {
    const Goal *goal;
    size_t note_count, kept_feature_bytes;
    HistoryShape shape;
} Pending;

/* With no `feature_bytes`, there are no examples. */
Pending pending_plan(const Goal *goal, size_t note_count, size_t feature_bytes);

/* `features` is NULL for a skipped row. `targets` has each one's value in this row, or NaN. */
PendingRow *pending_push(const Pending *pending, History *history, uint64_t age,
                         const void *features, const double *targets);
/* The row `back` rows before the newest, if it is usable. */
PendingRow *pending_usable(const Pending *pending, History *history, size_t back);

/* The row whose furthest horizon is the newest row. */
typedef struct {
    const void *features; /* NULL if it is not usable */
    const double *notes;
    Alignment complete; /* whether `wanted` has every target at every horizon */
} Example;

Example pending_example(const Pending *pending, History *history, const void *newest_features,
                        double *wanted);

#endif

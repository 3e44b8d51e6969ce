/* The normal equations of a stream, kept in a few folds. Their size does not depend on its length.
 */
#ifndef ESN_FIT_SUMS_H
#define ESN_FIT_SUMS_H

#include "fit/goal.h"
#include "reservoir/block.h"

typedef struct Sums Sums;

/* The most that FOLDS_MANY keeps. Where they are cut depends only on the number of rows. */
enum { MAX_FOLDS = 8 };

/* With one fold there is no held-out error, so the penalties must be given. */
typedef enum { FOLDS_ONE, FOLDS_MANY } Folding;

/* About the most that accumulating and then solving will take. */
double sums_memory_bytes(const Spec *spec, const Goal *goal, Folding folding, unsigned threads);

/* `spec` and `goal` must outlive the sums. `threads` is at least 1, and never changes a result. */
Sums *sums_open(const Spec *spec, const Goal *goal, Folding folding, unsigned threads,
                Error *error);
void sums_close(Sums *sums);

/*
 * Adds one fitted row. `wanted` has a finite value for each output. `current` has each target's
 * value in the row that the features come from, or NaN, and serves only to score persistence.
 */
void sums_add(Sums *sums, const void *features, const double *wanted, const double *current);

/* The same when classifying. `sequence` numbers the sequences in the order in which they began. */
bool sums_add_labelled(Sums *sums, const void *features, Span label, uint64_t sequence,
                       Error *error);

/* Adds `later`, of the same spec and goal, as rows that follow these. More rows may follow it. */
bool sums_merge(Sums *sums, Sums *later, Error *error);

uint64_t sums_row_count(const Sums *sums);

#endif

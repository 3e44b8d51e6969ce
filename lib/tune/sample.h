/*
 * A bounded part of a stream, held in memory so that many reservoirs can be tried on it. Sequences
 * are cut into pieces, and when there are too many rows, whole pieces are dropped evenly.
 */
#ifndef ESN_TUNE_SAMPLE_H
#define ESN_TUNE_SAMPLE_H

#include "fit/goal.h"
#include "reservoir/spec.h"

typedef struct {
    uint64_t sequence, age;
    double rank; /* of its piece, in [0, 1); the highest are dropped first */
    bool stepped;
    double values[]; /* the inputs as held, in their own units; then the targets, or NaN */
} SampleRow;

/* What the caller keeps for each sequence, zeroed at its start. */
typedef struct {
    uint64_t sequence;
    double rank;
    double label; /* its first, once it is `labelled` */
    bool labelled, mixed;
} SamplePlace;

/* Start from {0}. */
typedef struct {
    const Goal *goal;
    size_t input_count, row_bytes, piece_rows, capacity;
    char *rows;
    size_t count;
    TextList labels; /* when classifying, a target's value is an index into these */
    uint64_t offered, sequence_count, piece_count;
    uint64_t labelled_count, mixed_count; /* sequences with a label, and those with several */
    double rank_limit;
} Sample;

/* Sizes it for a settled recipe, without allocating. `goal` must outlive it. */
void sample_plan(Sample *sample, const Spec *spec, const Goal *goal);
bool sample_allocate(Sample *sample, Error *error);
void sample_free(Sample *sample);
/*
 * A row that is only pooled costs little. So if a sample of narrow rows had to drop some, this
 * empties it, plans it larger and in longer pieces, and gives true.
 */
bool sample_widen(Sample *sample);

/* Takes each row of the stream in turn. Gives the place to fill in, or NULL if it is left out. */
SampleRow *sample_offer(Sample *sample, SamplePlace *key_state, uint64_t age);
/* Takes the label of each row that was offered, or NaN. */
void sample_note_label(Sample *sample, SamplePlace *key_state, double label);
/* Brings each sequence's rows together. A piece that follows a dropped one starts from age 0. */
void sample_finish(Sample *sample);

static inline SampleRow *sample_row(const Sample *sample, size_t index)
{
    return (SampleRow *)(sample->rows + index * sample->row_bytes);
}

/* Is this a row that a fit uses? If so, `wanted` has the value of each output. */
bool sample_wanted(const Sample *sample, size_t index, double *wanted);

#endif

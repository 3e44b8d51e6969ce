/* Pairs each state with the targets that lie ahead of it, and adds the pair to the sums. */
#ifndef ESN_FLOW_EXAMPLE_MAKER_H
#define ESN_FLOW_EXAMPLE_MAKER_H

#include "flow/sink.h"
#include "flow/whole_sequences.h"
#include "glitch/screen.h"
#include "online/band_examples.h"

/* Every row that is not fitted is counted once, under its first reason. */
typedef struct {
    uint64_t rows, fitted, in_washout, skipped, spoiled, without_target;
    uint64_t filled; /* of those that are fitted: some far target was filled in */
} RowCounts;

typedef struct {
    const Goal *goal;
    Sums *sums; /* NULL for a banded goal, which has the next two instead */
    BandSums *band_sums;
    BandExamples bands;
    WholeSequences sequences; /* with a spec that pools */

    size_t feature_bytes;
    Screen screen;
    size_t screen_at; /* in a key's state */
    Pending pending;  /* its notes are the targets' last known values */
    size_t *slots;    /* the caller binds these to the targets for each segment */
    double *targets, *wanted;
    uint64_t sequence_count;
    RowCounts counts;
} ExampleMaker;

size_t example_key_state_bytes(const Spec *spec, const Goal *goal);
bool example_maker_open(ExampleMaker *maker, const Spec *spec, const Goal *goal, Sums *sums,
                        bool keeps_glitches, Error *error);
void example_maker_close(ExampleMaker *maker);

bool example_maker_add(ExampleMaker *maker, const Segment *segment, const Row *row, Error *error);

/* The row's value of each numeric target, or NaN. */
bool targets_read(const Goal *goal, const size_t *slots, const Segment *segment, const Row *row,
                  double *targets, Error *error);

#endif

/* With a spec that pools, each sequence is one example: its last features, and its one label. */
#ifndef ESN_FLOW_WHOLE_SEQUENCES_H
#define ESN_FLOW_WHOLE_SEQUENCES_H

#include "fit/sums.h"
#include "flow/keys.h"
#include "format/row.h"

/* Start from {0}, and then set `sums` and `cap`. It must not move. */
typedef struct {
    Sums *sums;
    uint64_t cap; /* of the table, in bytes */
    KeyTable *table;
    uint64_t fitted, unlabelled;
    uint64_t cut; /* sequences that were evicted, and then went on */
} WholeSequences;

/*
 * `label` has no text if the row has none. A sequence reaches the sums when its key starts again or
 * is evicted. A bad label is an ERROR_ROW, and the row's features are still taken.
 */
bool whole_sequences_add(WholeSequences *sequences, const Row *row, Span label, Error *error);
/* Ends them all, in the order of their last rows. */
void whole_sequences_end(WholeSequences *sequences);

#endif

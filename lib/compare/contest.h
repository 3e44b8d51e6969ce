/* esn-score --compare: which of two readouts predicts the same rows better. */
#ifndef ESN_COMPARE_CONTEST_H
#define ESN_COMPARE_CONTEST_H

#include "compare/tally.h"
#include "flow/keys.h"
#include "record/records.h"

typedef struct {
    const char *readout_paths[SIDES], *rows_path;
    unsigned last; /* the records that are scored, from the end; 0 is all */
    const TextOptions *text;
    const KeyOptions *keys;
    uint64_t max_memory;
    bool per_row; /* as esn-apply's */
} ContestOptions;

bool contest_run(const ContestOptions *options, Verdict *verdict, Error *error);
void verdict_add(Buffer *out, const Verdict *verdict, bool json);

#endif

/* Counts what was odd about a stream's inputs: warns of the first of each, and reports the totals.
 */
#ifndef ESN_FLOW_TALLY_H
#define ESN_FLOW_TALLY_H

#include "flow/records.h"
#include "model/spec.h"

typedef struct {
    Range expected;
    uint64_t missing, outside;
} InputTally;

typedef struct {
    const Spec *spec;
    const Reporter *reporter;
    InputTally *inputs;
    uint64_t rows, skipped, foreign, gaps, backwards, keyless, timeless;
} Tally;

bool tally_open(Tally *tally, const Spec *spec, const Reporter *reporter, Error *error);
void tally_close(Tally *tally);

/* These warn at the current record. */
void tally_absent(Tally *tally, const Records *records, size_t input);
void tally_outside(Tally *tally, const Records *records, size_t input, double value);
void tally_foreign(Tally *tally, const Records *records);
void tally_keyless(Tally *tally, const Records *records, const char *key_name);
void tally_timeless(Tally *tally, const Records *records);
void tally_backwards(Tally *tally, const Records *records);
void tally_gap(Tally *tally, const Records *records, double seconds);

void tally_report(const Tally *tally);

#endif

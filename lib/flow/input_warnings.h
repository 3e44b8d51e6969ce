/* Counts what was odd about a stream's inputs: warns of the first of each, and reports the totals.
 */
#ifndef ESN_FLOW_INPUT_WARNINGS_H
#define ESN_FLOW_INPUT_WARNINGS_H

#include "flow/records.h"
#include "reservoir/spec.h"

typedef struct {
    Range expected;
    uint64_t missing, outside;
} InputCounts;

typedef struct {
    const Spec *spec;
    const Reporter *reporter;
    InputCounts *inputs;
    uint64_t rows, skipped, foreign, gaps, backwards, keyless, timeless;
} InputWarnings;

bool warnings_open(InputWarnings *warnings, const Spec *spec, const Reporter *reporter,
                   Error *error);
void warnings_close(InputWarnings *warnings);

/* These warn at the current record. */
void warnings_absent(InputWarnings *warnings, const Records *records, size_t input);
void warnings_outside(InputWarnings *warnings, const Records *records, size_t input, double value);
void warnings_foreign(InputWarnings *warnings, const Records *records);
void warnings_keyless(InputWarnings *warnings, const Records *records, const char *key_name);
void warnings_timeless(InputWarnings *warnings, const Records *records);
void warnings_backwards(InputWarnings *warnings, const Records *records);
void warnings_gap(InputWarnings *warnings, const Records *records, double seconds);

void warnings_report(const InputWarnings *warnings);

#endif

/* Counts what was odd about a stream's inputs, and reports the totals. */
#ifndef ESN_FLOW_INPUT_WARNINGS_H
#define ESN_FLOW_INPUT_WARNINGS_H

#include "flow/input_reader.h"

typedef enum { ODD_SKIPPED, ODD_FOREIGN, ODD_KEYLESS, ODD_DIVERGED, ODDITIES } Oddity;

typedef struct {
    Range expected;
    uint64_t missing, glitches;
    Episodes outside;
} InputCounts;

typedef struct {
    const Spec *spec;
    const Reporter *reporter;
    InputCounts *inputs;
    uint64_t rows, odd[ODDITIES];
} InputWarnings;

bool warnings_open(InputWarnings *warnings, const Spec *spec, const Reporter *reporter,
                   Error *error);
void warnings_close(InputWarnings *warnings);

/* These count the value at hand, and warn at a limited rate. */
void warnings_glitch(InputWarnings *warnings, const InputReader *reader, size_t input);
void warnings_outside(InputWarnings *warnings, const InputReader *reader, size_t input);
void warnings_report(const InputWarnings *warnings);

#endif

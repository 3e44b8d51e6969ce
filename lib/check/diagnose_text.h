/* Feeds a text's inputs to a diagnosis as one sequence, with the spec's rule for missing values. */
#ifndef ESN_CHECK_DIAGNOSE_TEXT_H
#define ESN_CHECK_DIAGNOSE_TEXT_H

#include "check/diagnosis.h"
#include "record/records.h"

/* Stops at the text's end, at divergence, or after `most_rows` unless that is 0. */
bool diagnose_text(Diagnosis *diagnosis, const Spec *spec, Input *input, const TextOptions *options,
                   uint64_t most_rows, Error *error);

#endif

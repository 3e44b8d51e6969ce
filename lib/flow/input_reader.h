/* Reads a spec's inputs from records. */
#ifndef ESN_FLOW_INPUT_READER_H
#define ESN_FLOW_INPUT_READER_H

#include "fit/goal.h"
#include "flow/records.h"
#include "reservoir/spec.h"

/* Adds the names of the spec's inputs and time column, as hints for records_open. */
bool inputs_add_names(const Spec *spec, TextList *names, Error *error);

/* Gives each input's slot. Refuses two inputs that are one column. The caller names the file. */
bool inputs_bind(const Spec *spec, Fields *fields, size_t *slots, Error *error);

/* Does this record name none of the inputs, and belong to somebody else? */
bool inputs_foreign(const Spec *spec, const Layout *layout, Fields *fields, const size_t *slots);

/* A value further than this from the input's offset is too large for the reservoir. */
double input_reach(const SpecInput *input);

/* NaN when missing. A value too large for the reservoir is an ERROR_ROW. */
bool input_read(const SpecInput *input, const Fields *fields, size_t slot, double *value,
                Error *error);

/* The same for a target: what is too large as an input is no true value either. */
bool target_read(const Spec *spec, const Target *target, const Fields *fields, size_t slot,
                 double *value, Error *error);

static inline double input_scaled(const SpecInput *input, double value)
{
    return (value - input->offset) / input->scale;
}

/* The range that the reservoir was made for: the calibration's, or [-1, 1] for the paper's kinds.
 */
Range input_range(const Spec *spec, const SpecInput *input);
/* Values beyond this are far outside: the range, and half its width on either side. */
Range input_far_range(const Spec *spec, const SpecInput *input);

static inline bool range_excludes(Range range, double value)
{
    return value < range.low || value > range.high;
}

#endif

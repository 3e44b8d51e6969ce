/* Learns the inputs' moments and modes, the rows' step and the seasons from sample text. */
#ifndef ESN_FLOW_CALIBRATE_H
#define ESN_FLOW_CALIBRATE_H

#include "clock/cadence.h"
#include "clock/season_sample.h"
#include "flow/keys.h"
#include "glitch/extremes.h"
#include "record/records.h"
#include "reservoir/spec.h"

/* Makes the spec's inputs from their names as typed. */
bool spec_name_inputs(Spec *spec, const TextList *names, Error *error);

/* Until calibration ends, a spec's `every` may be one of these. */
#define EVERY_AUTO (-1.0)
#define EVERY_IF_REGULAR (-2.0)
#define EVERY_NONE (-3.0)

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Spec *spec;
    const TextOptions *text;
    const KeyOptions *keys; /* only for finding the step and the seasons */
    const TextList
        *targets; /* may be NULL; those that are inputs, if any, are sampled for seasons */
    uint64_t max_memory;
    bool keeps_glitches;

    Extremes *extremes; /* [input] */
    Cadence cadence;
    uint64_t stale_rows; /* no later than an earlier one */
    uint64_t text_count;
    SeasonSample seasons;
    size_t seasonal_inputs[MOST_SEASON_COLUMNS];
    bool samples_targets;
} Calibrator;

/* Adds one text to the moments. The first also settles what the columns' names refer to. */
bool calibrate_add(Calibrator *calibrator, Input *input, Error *error);
/* Finds the glitches, the step and the seasons, and refuses an input that had no value. `name` is
 * the text's. */
bool calibrate_finish(Calibrator *calibrator, const char *name, Error *error);
void calibrator_close(Calibrator *calibrator);

#endif

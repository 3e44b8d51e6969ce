/*
 * From a row's values, in their own units, to what the reservoir sees: holds what is missing,
 * scales and derives. Stepping, tuning, checking and exporting all go through
 * here.
 */
#ifndef ESN_RESERVOIR_INPUT_STAGE_H
#define ESN_RESERVOIR_INPUT_STAGE_H

#include <math.h>

#include "base/state_layout.h"
#include "num/random.h"
#include "reservoir/plain_input.h"
#include "reservoir/plain_running.h"
#include "reservoir/spec.h"

/* From the inputs' moments. Refuses a constant one. */
bool inputs_set_scaling(Spec *spec, Error *error);
bool input_can_be_scaled(const SpecInput *input);

static inline InputRule input_rule(const SpecInput *input)
{
    /* Scaled values past these are a logger's error codes, and would swamp the taps and any fit. */
    const double calibrated = 1e9, uncalibrated = 1e30;
    double reach = (input->seen.count > 0 ? calibrated : uncalibrated) * input->scale;
    bool calibrating = input->scale == 0;
    /* Imported weights have a scaling but no calibration. */
    double middle = input->seen.count > 0 ? input->seen.mean : input->offset;
    /* Angles and modes have no mean, so their channels stay at 0 until a value comes. */
    double mean = input->form == INPUT_NUMBER ? middle : NAN;
    return (InputRule){input->offset,
                       input->scale,
                       mean,
                       calibrating ? uncalibrated : reach,
                       0,
                       input->form,
                       (unsigned)input_channel_count(input),
                       (unsigned)input->second_channel};
}

/* What the reservoir was made for: the calibration's, or [-1, 1] for the paper's kinds. */
Range input_range(const Spec *spec, const SpecInput *input);
/* Values beyond this are far outside: the range, and half its width on either side. */
Range input_far_range(const Spec *spec, const SpecInput *input);

static inline bool range_excludes(Range range, double value)
{
    return value < range.low || value > range.high;
}

/* A known input keeps its fixed scale, since 30 degrees is hot for every key. */
static inline bool input_scale_runs(const Spec *spec, const SpecInput *input)
{
    return spec->outlook.scale == SCALE_RUNNING && input->form == INPUT_NUMBER && !input->known;
}

/* The time scale of running levels: the shortest season, unless that is very short. */
static inline double spec_running_rows(const Spec *spec)
{
    return spec->outlook.season_count > 0 && spec->outlook.periods[0] > 24
               ? spec->outlook.periods[0]
               : 24;
}

/* What the stage keeps for one sequence. */
typedef struct {
    double time; /* of the latest row that had one, or NaN; input_clock.h keeps it */
    double
        held[]; /* each input's last value; then, with --scale running, each one's RUNNING_SIZE */
} InputState;

/* For an input whose scale runs, what input_far_range is for the others. */
static inline bool input_is_far_from_recent(const Spec *spec, const InputState *state, size_t input,
                                            double value)
{
    const double *running = state->held + spec->input_count + RUNNING_SIZE * input;
    return input_scale_runs(spec, &spec->inputs[input]) &&
           running[RUNNING_COUNT] > 2 * spec_running_rows(spec) &&
           fabs(running_scaled(running, value)) > 6 &&
           fabs(value - state->held[input]) > 6 * running_unit(running, running[RUNNING_SPREAD]);
}

StateLayout input_state_layout(const Spec *spec);
void input_state_start(const Spec *spec, InputState *state);

typedef struct {
    const Spec *spec;
    double noise; /* deviation, added to the scaled inputs */
    Random random;
    InputRule *rules;
    double *scaled;
    InputState *own; /* for a caller that has one sequence at a time */
} InputStage;

/* Close it even if this fails. */
bool input_stage_open(InputStage *stage, const Spec *spec, double noise, uint64_t seed,
                      Error *error);
void input_stage_close(InputStage *stage);
/* NaN is missing. Gives the channels, or NULL if the spec's rule is to skip the row. */
const double *input_stage_take(InputStage *stage, InputState *state, const double *values);

/* The same whatever the rule. With no `values`, all are missing. */
const double *input_stage_hold(InputStage *stage, InputState *state, const double *values);

#endif

#include "reservoir/input_stage.h"

#include <float.h>

#include "base/memory.h"

bool input_can_be_scaled(const SpecInput *input)
{
    return isfinite(input->offset) && input->scale >= DBL_MIN && input->scale <= DBL_MAX;
}

static bool set_scaling(SpecInput *input, bool onto_interval, Error *error)
{
    const Moments *seen = &input->seen;
    const char *name = input->column.name ? input->column.name : "";
    input->offset = 0;
    input->scale = 1;
    if (input->form == INPUT_CATEGORICAL && input->modes.count < 2)
        return FAIL(error,
                    "column %s: has only one mode, so it tells nothing; leave it out, or calibrate "
                    "on data where it varies",
                    QUOTED(name));
    if (seen->count == 0 || input->form != INPUT_NUMBER)
        return true;
    if (seen->low == seen->high)
        return FAIL(error,
                    "column %s: constant at %g, so it cannot be scaled; leave it out of --inputs, "
                    "or calibrate on data where it varies",
                    QUOTED(name), seen->low);
    input->offset = onto_interval ? seen->low / 2 + seen->high / 2 : seen->mean;
    /* The larger half, so that rounding never puts an extreme outside [-1, 1]. */
    input->scale = onto_interval ? fmax(seen->high - input->offset, input->offset - seen->low)
                                 : moments_deviation(seen);
    if (!input_can_be_scaled(input))
        return FAIL(error,
                    "column %s: values from %g to %g are too extreme to scale; change their units, "
                    "or name a marker for missing values with --na",
                    QUOTED(name), seen->low, seen->high);
    return true;
}

bool inputs_set_scaling(Spec *spec, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++)
        if (!set_scaling(&spec->inputs[i], recipe_is_papers(&spec->recipe), error))
            return false;
    return true;
}

Range input_range(const Spec *spec, const SpecInput *input)
{
    if (input->form == INPUT_ANGLE || input_scale_runs(spec, input))
        return (Range){-INFINITY, INFINITY};
    if (input->seen.count > 0)
        return (Range){input->seen.low, input->seen.high};
    return recipe_is_papers(&spec->recipe) ? (Range){-1, 1} : (Range){-INFINITY, INFINITY};
}

Range input_far_range(const Spec *spec, const SpecInput *input)
{
    Range range = input_range(spec, input);
    double margin = input->form == INPUT_CATEGORICAL ? 0 : (range.high - range.low) / 2;
    return (Range){range.low - margin, range.high + margin};
}

static size_t running_size(const Spec *spec)
{
    return spec->outlook.scale == SCALE_RUNNING ? RUNNING_SIZE * spec->input_count : 0;
}

StateLayout input_state_layout(const Spec *spec)
{
    StateLayout layout = {0};
    state_layout_add(&layout, "TIME", 1, sizeof(double));
    state_layout_add(&layout, "HELD", spec->input_count, sizeof(double));
    state_layout_add(&layout, "LEVL", running_size(spec), sizeof(double));
    return layout;
}

void input_state_start(const Spec *spec, InputState *state)
{
    state->time = NAN;
    memset(state->held + spec->input_count, 0, running_size(spec) * sizeof(double));
    for (size_t i = 0; i < spec->input_count; i++)
        state->held[i] = input_rule(&spec->inputs[i]).mean;
}

bool input_stage_open(InputStage *stage, const Spec *spec, double noise, uint64_t seed,
                      Error *error)
{
    *stage =
        (InputStage){spec, noise, .rules = allocate(spec->input_count, sizeof(InputRule), error),
                     .scaled = allocate(spec_channel_count(spec), sizeof(double), error),
                     .own = allocate(1, input_state_layout(spec).end, error)};
    if (noise > 0)
        random_start(&stage->random, seed, "training noise");
    if (!stage->rules || !stage->scaled || !stage->own)
        return false;
    for (size_t i = 0; i < spec->input_count; i++) {
        stage->rules[i] = input_rule(&spec->inputs[i]);
        if (input_scale_runs(spec, &spec->inputs[i]))
            stage->rules[i].running_rows = spec_running_rows(spec);
    }
    input_state_start(spec, stage->own);
    return true;
}

void input_stage_close(InputStage *stage)
{
    free(stage->rules);
    free(stage->scaled);
    free(stage->own);
}

const double *input_stage_take(InputStage *stage, InputState *state, const double *values)
{
    const Spec *spec = stage->spec;
    for (size_t i = 0; spec->missing != MISSING_HOLD && i < spec->input_count; i++)
        if (isnan(values[i]))
            return NULL;
    return input_stage_hold(stage, state, values);
}

const double *input_stage_hold(InputStage *stage, InputState *state, const double *values)
{
    const Spec *spec = stage->spec;
    inputs_hold(stage->rules, spec->input_count, state->held, values, stage->scaled);
    for (size_t i = 0; stage->noise > 0 && i < spec_channel_count(spec); i++)
        stage->scaled[i] += stage->noise * random_normal(&stage->random);
    return stage->scaled;
}

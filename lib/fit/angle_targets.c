#include "fit/angle_targets.h"

bool angle_targets_find(Goal *goal, const Spec *spec, Error *error)
{
    Block taps = spec_blocks(spec).at[BLOCK_TAPS];
    for (size_t i = 0; !goal->classify && i < goal->target_count; i++) {
        Target *target = &goal->targets[i];
        const SpecInput *input =
            target->input == NOT_AN_INPUT ? NULL : &spec->inputs[target->input];
        if (!input || input->form == INPUT_NUMBER)
            continue;
        if (input->form == INPUT_CATEGORICAL)
            return FAIL_USAGE(error, "column %s is categorical; give --classify to predict it",
                              QUOTED(target->column.name));
        if (taps.size.width == 0)
            return FAIL_USAGE(error,
                              "column %s is an angle, which is predicted from its latest value; "
                              "make the spec with --taps 1 or more",
                              QUOTED(target->column.name));
        target->angle = true;
        target->sine_at = taps.first + target->input;
        target->cosine_at = taps.first + input->second_channel;
        target->turn_start = input->seen.low < 0 && input->seen.high <= 180 ? -180 : 0;
    }
    return true;
}

static double present_angle(const Target *target, Precision precision, const void *features)
{
    return angle_of(element_get(precision, features, target->sine_at),
                    element_get(precision, features, target->cosine_at));
}

void angle_targets_to_turns(const Goal *goal, Precision precision, const void *features,
                            double *outputs)
{
    for (size_t i = 0; i < goal->target_count; i++) {
        if (!goal->targets[i].angle)
            continue;
        double now = present_angle(&goal->targets[i], precision, features);
        double *output = outputs + i * goal->horizon_count;
        for (size_t h = 0; h < goal->horizon_count; h++)
            output[h] = angle_nearest(output[h] - now);
    }
}

double angle_from_turn(const Target *target, Precision precision, const void *features, double turn)
{
    return angle_from(target->turn_start, present_angle(target, precision, features) + turn);
}

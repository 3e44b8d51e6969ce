#include "fit/readout.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"

bool readout_allocate(Readout *readout, const Spec *spec, Error *error)
{
    size_t features = spec_feature_count(spec);
    size_t outputs =
        readout->goal.classify ? readout->labels.count : goal_output_count(&readout->goal);
    readout->blocks = spec_blocks(spec);
    readout->feature_count = features;
    readout->output_count = outputs;
    readout->precision = spec->recipe.precision;
    readout->dot = dense_kernels()->dot[readout->precision];
    readout->intercepts = allocate(outputs, sizeof(double), error);
    readout->weights = allocate_vectors(outputs, features * sizeof(double), error);
    readout->errors = allocate(outputs, sizeof *readout->errors, error);
    readout->feature_means = allocate(features, sizeof(double), error);
    readout->feature_variances = allocate(features, sizeof(double), error);
    return readout->intercepts && readout->weights && readout->errors && readout->feature_means &&
           readout->feature_variances;
}

void readout_free(Readout *readout)
{
    goal_free(&readout->goal);
    text_list_free(&readout->labels);
    free(readout->intercepts);
    free(readout->weights);
    free(readout->errors);
    free(readout->feature_means);
    free(readout->feature_variances);
    *readout = (Readout){0};
}

double readout_expected_error(const Readout *readout, size_t output)
{
    const OutputErrors *errors = &readout->errors[output];
    double error = isfinite(errors->held_out) ? errors->held_out : errors->training;
    /* The sums cannot resolve an error far below the target's own size. */
    double least = fmax(1e-8 * errors->deviation, 1e-12 * fabs(readout->intercepts[output]));
    error = fmax(error, least);
    return error > 0 && isfinite(error) ? error : 1e-12;
}

double readout_mean_variance(const Readout *readout, PenaltyGroup group)
{
    const Blocks *blocks = &readout->blocks;
    double mean = 0;
    for (size_t i = 0; i < readout->feature_count; i++)
        if (block_of(blocks, i)->type->group == group)
            mean += readout->feature_variances[i] / (double)blocks->in_group[group];
    return mean;
}

static double weigh_output(const Readout *readout, const void *features, size_t output)
{
    size_t count = readout->feature_count;
    return readout->intercepts[output] +
           readout->dot(readout->weights + output * count, features, count);
}

void readout_weigh(const Readout *readout, const void *features, double *outputs)
{
    for (size_t i = 0; i < readout->output_count; i++)
        outputs[i] = weigh_output(readout, features, i);
}

double readout_predict_output(const Readout *readout, const void *features, size_t output)
{
    const Goal *goal = &readout->goal;
    double value = weigh_output(readout, features, output);
    if (goal->classify)
        return value;
    size_t target = output / goal->horizon_count;
    if (goal->targets[target].angle)
        return angle_from_turn(&goal->targets[target], readout->precision, features, value);
    return goal_limit(goal, target, value);
}

void readout_predict(const Readout *readout, const void *features, double *outputs)
{
    for (size_t i = 0; i < readout->output_count; i++)
        outputs[i] = readout_predict_output(readout, features, i);
}

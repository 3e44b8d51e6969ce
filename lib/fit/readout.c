#include "fit/readout.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "fit/bands.h"

#define NORMAL_DEVIATION_PER_ABSOLUTE 1.25

bool readout_allocate(Readout *readout, const Spec *spec, Error *error)
{
    Blocks blocks = spec_blocks(spec);
    return readout_allocate_on(readout, &blocks, spec->recipe.precision, error);
}

bool readout_allocate_on(Readout *readout, const Blocks *blocks, Precision precision, Error *error)
{
    size_t features = blocks->features;
    size_t outputs =
        readout->goal.classify ? readout->labels.count : goal_output_count(&readout->goal);
    readout->blocks = *blocks;
    readout->feature_count = features;
    readout->output_count = outputs;
    readout->precision = precision;
    readout->dot = dense_kernels()->dot[readout->precision];
    readout->intercepts = allocate(outputs, sizeof(double), error);
    readout->weights = allocate_vectors(outputs, features * sizeof(double), error);
    readout->errors = allocate(outputs, sizeof *readout->errors, error);
    readout->feature_means = allocate(features, sizeof(double), error);
    readout->feature_variances = allocate(features, sizeof(double), error);
    return readout->intercepts && readout->weights && readout->errors && readout->feature_means &&
           readout->feature_variances;
}

static void free_own(Readout *readout)
{

    goal_free(&readout->goal);
    text_list_free(&readout->labels);
    free(readout->intercepts);
    free(readout->weights);
    free(readout->errors);
    free(readout->feature_means);
    free(readout->feature_variances);
}

void readout_free(Readout *readout)
{
    for (size_t i = 0; i < readout->band_count; i++)
        free_own(&readout->bands[i]);
    free(readout->bands);
    free_own(readout);
    *readout = (Readout){0};
}

double readout_weight_bytes(const Readout *readout)
{
    const Readout *part = readout_parts(readout);
    return (double)(readout_part_count(readout) * part->output_count * part->feature_count *
                    sizeof(double));
}

const Readout *readout_band_of(const Readout *readout, size_t output)
{
    const Goal *goal = &readout->goal;
    Bands bands = goal_bands(goal);
    return &readout->bands[output / goal->horizon_count * bands.count +
                           band_of(&bands, output % goal->horizon_count)];
}

static bool is_measured(const Readout *readout)
{
    return readout->penalty.mode != PENALTY_IMPORTED || readout->rows > 0;
}

bool readout_check_measured(const Readout *readout, const char *need, Error *error)
{
    return is_measured(readout) ||
           FAIL_USAGE(error,
                      "%s needs the readout's usual error, and this one has seen no data; use "
                      "esn-import --measure FILE",
                      need);
}

double readout_expected_error(const Readout *readout, size_t output)
{
    if (readout->bands) {
        const Readout *band = readout_band_of(readout, output);
        double deviation =
            NORMAL_DEVIATION_PER_ABSOLUTE * band->record.in_units / band->record.rows;
        if (deviation > 0 && isfinite(deviation))
            return deviation;
        readout = band;
        output = 0;
    }
    const OutputErrors *errors = &readout->errors[output];
    double error = isfinite(errors->held_out) ? errors->held_out : errors->training;
    /* The sums cannot resolve an error far below the target's own size. */
    double least = fmax(1e-8 * errors->deviation, 1e-12 * fabs(readout->intercepts[output]));
    error = fmax(error, least);
    return error > 0 && isfinite(error) ? error : 1e-12;
}

Range readout_range(const Readout *readout, size_t output, double deviations)
{
    if (readout->goal.targets[output / readout->goal.horizon_count].angle || !is_measured(readout))
        return (Range){-INFINITY, INFINITY};
    const double *weights = readout->weights + output * readout->feature_count;
    double mean = readout->intercepts[output];
    for (size_t i = 0; i < readout->feature_count; i++)
        mean += weights[i] * readout->feature_means[i];
    double reach = deviations * fmax(readout->errors[output].deviation, 1e-9 * fabs(mean));
    return (Range){mean - reach, mean + reach};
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

static inline double weigh_output(const Readout *readout, const void *features, size_t output)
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

static inline double predict_output(const Readout *readout, const void *features, size_t output)
{
    const Goal *goal = &readout->goal;
    double value = weigh_output(readout, features, output);
    if (goal->classify)
        return value;
    size_t target = goal->target_count > 1 ? output / goal->horizon_count : 0;
    if (goal->targets[target].angle)
        return angle_from_turn(&goal->targets[target], readout->precision, features, value);
    return goal_limit(goal, target, value);
}

double readout_predict_output(const Readout *readout, const void *features, size_t output)
{
    return predict_output(readout, features, output);
}

void readout_predict(const Readout *readout, const void *features, double *outputs)
{
    for (size_t i = 0; i < readout->output_count; i++)
        outputs[i] = predict_output(readout, features, i);
}

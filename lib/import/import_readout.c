#include "import/import_readout.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"

/* So large that a fit learns nothing, and cannot fail. */
#define CRUSHING_PENALTY 1e100

/* With no text to look in, a target is an input if it was typed alike. */
static bool find_inputs(Goal *goal, const Spec *spec, Error *error)
{
    for (Target *target = goal->targets; target < goal->targets + goal->target_count; target++) {
        for (uint32_t i = 0; i < spec->input_count; i++)
            if (strcmp(target->column.name, spec->inputs[i].column.name) == 0)
                target->input = i;
        if (!target_check_horizon(target, goal, error))
            return false;
        for (const Target *earlier = goal->targets; earlier < target; earlier++)
            if (strcmp(target->column.name, earlier->column.name) == 0)
                return FAIL_USAGE(error, "--target: %s is there twice; name it once",
                                  QUOTED(target->column.name));
    }
    return true;
}

static void put_weights(Readout *readout, const MatrixFile *wout)
{
    readout->penalty = (Penalty){.mode = PENALTY_IMPORTED};
    readout->by_band.count = 0;
    for (size_t output = 0; output < readout->output_count; output++) {
        readout->intercepts[output] = matrix_file_at(wout, 0, output);
        for (size_t i = 0; i < readout->feature_count; i++)
            readout->weights[output * readout->feature_count + i] =
                matrix_file_at(wout, 1 + i, output);
    }
}

/* From the sums of one fold. The terms nearly cancel, so their rounding counts as error too. */
static double summed_error(const Sums *sums, const Readout *readout, size_t output)
{
    const Fold *fold = &sums->folds[0];
    const OutputSums *wanted = &fold->outputs[output];
    const double *weights = readout->weights + output * readout->feature_count;
    double offset = readout->intercepts[output] - sums->origins[sums->slot_count + output];
    double squares = wanted->squares, magnitude = squares, sum = -wanted->sum;
    for (size_t i = 0; i < readout->feature_count; i++) {
        size_t slot = sums_slot(sums, i);
        double others = -*fold_cross_at(fold, output, slot);
        for (size_t j = 0; j < i; j++) {
            size_t other = sums_slot(sums, j);
            others += weights[j] *
                      *triangle_at(&fold->products, max_size(slot, other), min_size(slot, other));
        }
        double own = weights[i] * weights[i] * *triangle_at(&fold->products, slot, slot);
        squares += own + 2 * weights[i] * others;
        magnitude += own;
        sum += weights[i] * *fold_sum_at(fold, slot);
        offset += weights[i] * sums->origins[slot];
    }
    squares += offset * (2 * sum + fold->weight * offset);
    return sqrt((fmax(squares, 0) + DBL_EPSILON * magnitude) / fold->weight);
}

static bool measure(Readout *readout, const MatrixFile *wout, const TrainerOptions *options,
                    const TextList *samples, Error *error)
{
    Trainer trainer;
    trainer_init(&trainer, options);
    bool ok = true;
    for (size_t i = 0; ok && i < samples->count; i++) {
        Input input;
        ok = input_open(&input, samples->items[i], error) && expect_plain_text(&input, error) &&
             trainer_read_text(&trainer, &input, error);
        input_close(&input);
    }
    BandPenalties crushing = {1, {{PENALTY_RIDGE, {CRUSHING_PENALTY, CRUSHING_PENALTY}}}};
    ok = ok && trainer_solve(&trainer, &crushing, readout, error);
    if (ok)
        put_weights(readout, wout);
    for (size_t i = 0; ok && i < readout->output_count; i++)
        readout->errors[i].training = summed_error(trainer.sums, readout, i);
    trainer_close(&trainer);
    return ok;
}

bool import_readout(Readout *readout, const MatrixFile *wout, const TrainerOptions *options,
                    const TextList *samples, Error *error)
{
    const Spec *spec = options->spec;
    if (spec_feature_count(spec) > MAX_FITTED_FEATURES)
        return FAIL(error, "%s: is past the limit of %d units and taps; use fewer", wout->path.data,
                    MAX_FITTED_FEATURES);
    Goal *goal = &readout->goal;
    if (!goal_from_request(goal, options->goal, spec, error) || !find_inputs(goal, spec, error) ||
        !matrix_file_expect(wout, wout->rows, goal_output_count(goal),
                            "a column for each of --target at each --horizon", error))
        return false;
    if (samples->count > 0) {
        readout_free(readout);
        return measure(readout, wout, options, samples, error);
    }
    if (!readout_allocate(readout, spec, error))
        return false;
    put_weights(readout, wout);
    for (size_t i = 0; i < readout->output_count; i++)
        readout->errors[i] = (OutputErrors){NAN, NAN, NAN, NAN, NAN};
    return true;
}

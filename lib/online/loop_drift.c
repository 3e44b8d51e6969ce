#include "online/loop_drift.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "reservoir/input_stage.h"
#include "reservoir/reservoir.h"

enum { MEASURED_ROWS = 512, TABLE_ROWS = MEASURED_ROWS + 1, NUDGES = 6 };

typedef struct {
    void *state;
    double *inputs;
} FreeRun;

typedef struct {
    const Spec *spec;
    const Readout *readout;
    const ClosedLoop *loop;
    Reservoir *reservoir;
    InputStage stage;
    Random random;
    FreeRun run, twin;
} Experiment;

static double nearest_error(const Readout *readout, size_t target)
{
    return readout_expected_error(readout, target * readout->goal.horizon_count);
}

/* Inputs that nothing predicts stay at their means. False when the run has diverged. */
static bool advance(Experiment *job, FreeRun *run)
{
    const ClosedLoop *loop = job->loop;
    bool sane = reservoir_step(job->reservoir, run->state,
                               input_stage_hold(&job->stage, job->stage.own, run->inputs));
    for (size_t i = 0; sane && i < loop->input_count; i++) {
        if (loop->outputs[i] == SIZE_MAX)
            continue;
        run->inputs[i] = readout_predict_output(job->readout, run->state, loop->outputs[i]);
        sane = run->inputs[i] >= loop->sane[i].low && run->inputs[i] <= loop->sane[i].high;
    }
    return sane;
}

static void add_misses(Experiment *job, FreeRun *run, bool of_usual_size)
{
    for (size_t i = 0; i < job->loop->input_count; i++) {
        double size = random_normal(&job->random);
        if (job->loop->outputs[i] != SIZE_MAX)
            run->inputs[i] += (of_usual_size ? copysign(1, size) : size) *
                              readout_expected_error(job->readout, job->loop->outputs[i]);
    }
}

/* From rest at the means, and then with misses, to a state that the data might have given. */
static bool settle(Experiment *job)
{
    const Spec *spec = job->spec;
    memset(job->run.state, 0, reservoir_state_bytes(spec));
    bool sane = true;
    for (size_t row = 0; sane && row < spec->washout + (size_t)MEASURED_ROWS; row++) {
        for (size_t i = 0; row <= spec->washout && i < spec->input_count; i++)
            job->run.inputs[i] = input_rule(&spec->inputs[i]).mean;
        add_misses(job, &job->run, false);
        sane = advance(job, &job->run);
    }
    return sane;
}

/* False if the model does not last. */
static bool add_nudge(Experiment *job, double *variances)
{
    const Goal *goal = &job->readout->goal;
    if (!settle(job))
        return false;
    memcpy(job->twin.state, job->run.state, reservoir_state_bytes(job->spec));
    memcpy(job->twin.inputs, job->run.inputs, job->spec->input_count * sizeof(double));
    add_misses(job, &job->twin, true);
    for (size_t row = 0; row < MEASURED_ROWS; row++) {
        if (!advance(job, &job->run) || !advance(job, &job->twin))
            return false;
        for (size_t target = 0; target < goal->target_count; target++) {
            size_t output = target * goal->horizon_count;
            double apart =
                target_miss(&goal->targets[target],
                            readout_predict_output(job->readout, job->twin.state, output),
                            readout_predict_output(job->readout, job->run.state, output)) /
                nearest_error(job->readout, target);
            variances[target * TABLE_ROWS + row] += apart * apart / NUDGES;
        }
    }
    return true;
}

static bool open_run(const Spec *spec, FreeRun *run, Error *error)
{
    return (run->state = allocate_vectors(reservoir_state_bytes(spec), 1, error)) &&
           (run->inputs = allocate(spec->input_count, sizeof(double), error));
}

static bool experiment(Experiment *job, double *variances, bool *measured, Error *error)
{
    const Spec *spec = job->spec;
    random_start(&job->random, 0, "loop drift");
    bool ok = (job->reservoir = reservoir_open(spec, error)) &&
              input_stage_open(&job->stage, spec, 0, 0, error) &&
              open_run(spec, &job->run, error) && open_run(spec, &job->twin, error);
    *measured = ok;
    for (int i = 0; *measured && i < NUDGES; i++)
        *measured = add_nudge(job, variances);
    reservoir_close(job->reservoir);
    input_stage_close(&job->stage);
    free(job->run.state);
    free(job->run.inputs);
    free(job->twin.state);
    free(job->twin.inputs);
    return ok;
}

/* A variance in the target's units, over that of its nearest horizon's errors. */
static double in_misses(const Readout *readout, size_t target, double deviation)
{
    deviation /= readout->goal.banded
                     ? readout->errors[target * readout->goal.horizon_count].held_out
                     : nearest_error(readout, target);
    return deviation * deviation;
}

/* No drift passes that between two unrelated values of the target. */
static double most_drift(const Readout *readout, size_t target)
{
    return 2 * in_misses(readout, target,
                         readout->errors[target * readout->goal.horizon_count].deviation);
}

/* A banded readout needs a real past to run free, so its misses are taken to add up as in a random
 * walk. */
bool loop_drift_measure(LoopDrift *drift, const Spec *spec, const Readout *readout,
                        const ClosedLoop *loop, Error *error)
{
    const Goal *goal = &readout->goal;
    bool measured = false;
    if (!(drift->variances = allocate(goal->target_count, TABLE_ROWS * sizeof(double), error)) ||
        (!goal->banded && !experiment(&(Experiment){spec, readout, .loop = loop}, drift->variances,
                                      &measured, error)))
        return false;
    for (size_t target = 0; target < goal->target_count; target++) {
        double *variances = drift->variances + target * TABLE_ROWS, sum = 0;
        for (size_t row = 0; row < MEASURED_ROWS; row++)
            variances[row] = sum += measured ? variances[row] : 1;
        variances[MEASURED_ROWS] = most_drift(readout, target);
    }
    return true;
}

void loop_drift_free(LoopDrift *drift)
{
    free(drift->variances);
}

double loop_drift_after(const LoopDrift *drift, size_t target, double rows)
{
    if (!drift->variances || !(rows >= 1))
        return 0;
    const double *variances = drift->variances + target * TABLE_ROWS;
    size_t last = MEASURED_ROWS - 1;
    double pace = (variances[last] - variances[last / 2]) / (MEASURED_ROWS / 2.0);
    double variance = rows <= MEASURED_ROWS ? variances[(size_t)rows - 1]
                                            : variances[last] + pace * (rows - MEASURED_ROWS);
    return fmin(variance, variances[MEASURED_ROWS]);
}

double held_drift_after(const Readout *readout, size_t target, double rows)
{
    const Goal *goal = &readout->goal;
    double persistence = readout->errors[target * goal->horizon_count].persistence;
    double pace = fmax(in_misses(readout, target, persistence), 1) / fmax(goal->horizons[0], 1);
    return fmin(rows * pace, most_drift(readout, target));
}

#include "tune/free_run.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"
#include "fit/solve.h"
#include "flow/input_reader.h"
#include "online/closed_loop.h"
#include "reservoir/input_stage.h"
#include "reservoir/reservoir.h"

enum { RUNS_PER_FOLD = 64, MOST_STEPS = 12 };

/* In variances. It is what each row costs once a run has diverged. */
#define WORST_SQUARE 100
/* The gain in merit that is worth another penalty. */
#define WORTHWHILE 0.01

typedef struct {
    size_t first, end; /* rows of the sample */
} Run;

typedef struct {
    const Spec *spec;
    const Sample *sample;
    Sums *sums;
    const Readout *fit;
    ClosedLoop loop;
    InputStage stage;
    Reservoir *reservoir;
    size_t state_bytes;
    size_t run_counts[MAX_FOLDS];
    Run (*runs)[RUNS_PER_FOLD]; /* [fold] */
    char *starts;               /* for each run, the state that the true inputs lead to */
    void *state;
    double *values, *fed;       /* [input] */
    double *wanted, *predicted; /* [output] */
} Runner;

double free_run_bytes(const Spec *spec)
{
    return (MAX_FOLDS * RUNS_PER_FOLD + 1.) * (double)(reservoir_state_bytes(spec) + sizeof(Run));
}

static void *start_of(const Runner *runner, size_t fold, size_t run)
{
    return runner->starts + (fold * RUNS_PER_FOLD + run) * runner->state_bytes;
}

/* With `closed`, predictions replace the inputs that have one. False if the loop has diverged. */
static bool step(Runner *runner, const SampleRow *row, bool closed)
{
    const Spec *spec = runner->spec;
    for (size_t i = 0; i < spec->input_count; i++) {
        bool fed = closed && !isnan(runner->fed[i]);
        if (fed && range_excludes(runner->loop.sane[i], runner->fed[i]))
            return false;
        runner->values[i] = fed ? runner->fed[i] : row->values[i];
    }
    return reservoir_step(runner->reservoir, runner->state,
                          input_stage_take(&runner->stage, runner->stage.own, runner->values));
}

/* Runs follow each other, or are spread out if there are too many. None leaves its fold. */
static void plan_runs(Runner *runner, size_t length)
{
    const Sample *sample = runner->sample;
    const FoldErrors *folds = &runner->fit->folds;
    size_t fold = 0, fitted = 0;
    Run *run = NULL;
    for (size_t i = 0; i < sample->count && fold < folds->count; i++) {
        const SampleRow *row = sample_row(sample, i);
        if (row->age == 0)
            memset(runner->state, 0, runner->state_bytes);
        if (row->age == 0 || (run && i - run->first >= length))
            run = NULL;
        if (row->stepped)
            (void)step(runner, row, false); /* a state that has diverged fails its runs */
        if (!sample_wanted(sample, i, runner->wanted))
            continue;
        size_t *count = &runner->run_counts[fold];
        if (!run && *count * folds->rows[fold] <= fitted * RUNS_PER_FOLD) {
            memcpy(start_of(runner, fold, *count), runner->state, runner->state_bytes);
            run = &runner->runs[fold][(*count)++];
            run->first = i;
        }
        if (run)
            run->end = i + 1;
        if (++fitted == folds->rows[fold]) {
            fold++;
            fitted = 0;
            run = NULL;
        }
    }
}

static double row_square(const Runner *runner)
{
    const Readout *fit = runner->fit;
    double sum = 0;
    for (size_t i = 0; i < fit->output_count; i++) {
        double deviation = fit->errors[i].deviation;
        const Target *target = &fit->goal.targets[i / fit->goal.horizon_count];
        double miss = deviation > 0
                          ? target_miss(target, runner->wanted[i], runner->predicted[i]) / deviation
                          : 0;
        sum += miss * miss;
    }
    return fmin(sum / (double)fit->output_count, WORST_SQUARE);
}

static void run_free(Runner *runner, const Readout *readout, Run run, Moments *squares)
{
    bool calm = true;
    for (size_t i = run.first; i < run.end; i++) {
        const SampleRow *row = sample_row(runner->sample, i);
        if (!row->stepped)
            continue;
        calm = calm && (i == run.first || step(runner, row, true));
        if (calm) {
            readout_predict(readout, runner->state, runner->predicted);
            closed_loop_store(&runner->loop, runner->predicted, runner->fed);
        }
        if (sample_wanted(runner->sample, i, runner->wanted))
            moments_add(squares, calm ? row_square(runner) : WORST_SQUARE);
    }
}

static double fold_error(Runner *runner, Penalty penalty, size_t fold)
{
    Readout readout = {0};
    Error singular;
    Moments squares = {0};
    bool solved = solve_without_fold(runner->sums, penalty, fold, &readout, &singular);
    for (size_t i = 0; solved && i < runner->run_counts[fold]; i++) {
        memcpy(runner->state, start_of(runner, fold, i), runner->state_bytes);
        run_free(runner, &readout, runner->runs[fold][i], &squares);
    }
    readout_free(&readout);
    return solved ? squares.mean : INFINITY;
}

static TrialScore score_penalty(Runner *runner, TrialScore score, Penalty penalty)
{
    const Readout *fit = runner->fit;
    score.penalty = penalty;
    score.overall = 0;
    for (size_t i = 0; i < score.fold_count; i++) {
        score.folds[i] = isinf(score.overall) ? INFINITY : fold_error(runner, penalty, i);
        score.far[i] = score.folds[i];
        score.overall += score.folds[i] * (double)fit->folds.rows[i] / (double)fit->rows;
    }
    return score;
}

/* Steps through the decades, down and else up, while the error falls or the loop diverges. */
static TrialScore walk(Runner *runner, TrialScore best, int taps_decades, int units_decades)
{
    bool moved = false;
    for (int sign = -1; sign <= 1 && !moved; sign += 2) {
        Penalty penalty = best.penalty;
        for (int i = 0; i < MOST_STEPS; i++) {
            penalty.on[GROUP_TAPS] = penalty_shifted(penalty.on[GROUP_TAPS], sign * taps_decades);
            penalty.on[GROUP_UNITS] =
                penalty_shifted(penalty.on[GROUP_UNITS], sign * units_decades);
            if (penalty.on[GROUP_TAPS] == best.penalty.on[GROUP_TAPS] &&
                penalty.on[GROUP_UNITS] == best.penalty.on[GROUP_UNITS])
                return best;
            TrialScore score = score_penalty(runner, best, penalty);
            double gain = score_merit(&best) - score_merit(&score);
            if (gain > (sign < 0 ? WORTHWHILE : 0))
                best = score;
            if (gain > WORTHWHILE)
                moved = true;
            else if (sign < 0 || best.overall < 1)
                break;
        }
    }
    return best;
}

bool free_run_score(const Spec *spec, const Sample *sample, Sums *sums, const Readout *fit,
                    size_t length, TrialScore *score, Error *error)
{
    size_t state_bytes = reservoir_state_bytes(spec);
    Runner runner = {spec, sample, sums, fit, .state_bytes = state_bytes};
    bool ok = closed_loop_open(&runner.loop, spec, fit, LOOP_SIMULATE, false, error) &&
              input_stage_open(&runner.stage, spec, 0, 0, error) &&
              (runner.reservoir = reservoir_open(spec, error)) &&
              (runner.runs = allocate(MAX_FOLDS, sizeof *runner.runs, error)) &&
              (runner.starts = allocate((size_t)MAX_FOLDS * RUNS_PER_FOLD, state_bytes, error)) &&
              (runner.state = allocate_vectors(state_bytes, 1, error)) &&
              (runner.values = allocate(2 * spec->input_count, sizeof(double), error)) &&
              (runner.wanted = allocate(2 * fit->output_count, sizeof(double), error));
    if (ok) {
        runner.fed = runner.values + spec->input_count;
        runner.predicted = runner.wanted + fit->output_count;
        plan_runs(&runner, length);
        *score = score_penalty(&runner, *score, fit->penalty);
        /* Units that do not help one row ahead may still help a long run. */
        if (isinf(fit->penalty.on[GROUP_UNITS])) {
            TrialScore with_units = score_penalty(
                &runner, *score, (Penalty){PENALTY_PAIR, {fit->penalty.on[GROUP_TAPS], 1}});
            if (score_merit(&with_units) < score_merit(score))
                *score = with_units;
        }
        *score = walk(&runner, *score, 0, 1);
        *score = walk(&runner, *score, 2, 0);
    }
    closed_loop_close(&runner.loop);
    input_stage_close(&runner.stage);
    reservoir_close(runner.reservoir);
    free(runner.runs);
    free(runner.starts);
    free(runner.state);
    free(runner.values);
    free(runner.wanted);
    return ok;
}

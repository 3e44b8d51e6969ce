#include "tune/trial.h"

#include <math.h>

#include "base/memory.h"
#include "fit/solve.h"
#include "fit/validation.h"
#include "flow/input_reader.h"
#include "flow/stepper.h"
#include "reservoir/generate.h"
#include "reservoir/input_stage.h"
#include "reservoir/reservoir.h"
#include "tune/free_run.h"
#include "tune/sequence_trial.h"

typedef struct {
    const Sample *sample;
    Spec spec;
    Reservoir *reservoir;
    Sums *sums;
    void *state;
    InputStage stage;
    double *wanted;
} Fitting;

bool candidate_make_spec(const Candidate *candidate, const Spec *inputs, Spec *spec, Error *error)
{
    spec->recipe = candidate->recipe;
    return spec_copy_inputs(spec, inputs, error) && spec_generate(spec, NULL, error);
}

double trial_memory_bytes(const TrialSetting *setting, const Candidate *candidate)
{
    Spec spec = {candidate->recipe, .input_count = spec_channel_count(setting->inputs)};
    if (recipe_pools(&spec.recipe))
        return spec_generation_bytes(&spec) + sequence_trial_bytes(&spec);
    return spec_generation_bytes(&spec) + (setting->run_length > 0 ? free_run_bytes(&spec) : 0) +
           sums_memory_bytes(&spec, setting->sample->goal, FOLDS_MANY, setting->threads);
}

static bool add_rows(Fitting *fitting, size_t most_folds, Error *error)
{
    const Sample *sample = fitting->sample;
    const Spec *spec = &fitting->spec;
    InputStage *stage = &fitting->stage;
    uint64_t sequences = 0;
    bool counted = false;
    for (size_t index = 0; index < sample->count; index++) {
        const SampleRow *row = sample_row(sample, index);
        if (row->age == 0) {
            memset(fitting->state, 0, reservoir_state_bytes(spec));
            input_state_start(spec, stage->own);
            counted = false;
        }
        if (!row->stepped)
            continue;
        if (!reservoir_step(fitting->reservoir, fitting->state,
                            input_stage_take(stage, stage->own, row->values)))
            return reservoir_diverged(spec, error);
        if (!sample_wanted(sample, index, fitting->wanted))
            continue;
        sequences += !counted;
        counted = true;
        if (!sample->goal->classify)
            sums_add(fitting->sums, fitting->state, fitting->wanted,
                     row->values + spec->input_count);
        else if (!sums_add_labelled(fitting->sums, fitting->state,
                                    span_of(sample->labels.items[(size_t)*fitting->wanted]),
                                    sequences - 1, error))
            return false;
    }
    if (most_folds > 0)
        sums_join_folds(fitting->sums, most_folds);
    return true;
}

bool trial_run(const TrialSetting *setting, const Candidate *candidate, TrialScore *score,
               Error *error)
{
    Goal goal = *setting->sample->goal;
    goal.most_classes = setting->sample->labels.count; /* in the arena, room for more is not free */
    Fitting fitting = {.sample = setting->sample};
    const Spec *spec = &fitting.spec;
    Readout fit = {0};
    bool pools = recipe_pools(&candidate->recipe);
    *score = (TrialScore){.overall = INFINITY, .one_step = INFINITY, .over_persistence = INFINITY};
    bool ok =
        candidate_make_spec(candidate, setting->inputs, &fitting.spec, error) &&
        (fitting.reservoir = reservoir_open(spec, error)) &&
        (pools || (fitting.sums = sums_open(spec, &goal, FOLDS_MANY, setting->threads, error))) &&
        (fitting.state = allocate_vectors(reservoir_state_bytes(spec), 1, error)) &&
        input_stage_open(&fitting.stage, spec, candidate->noise, spec->recipe.seed, error) &&
        (fitting.wanted = allocate(goal_output_count(&goal), sizeof(double), error));
    if (fitting.sums)
        fitting.sums->allows_cancelling = !setting->tolls_cancelling;
    if (ok && pools) {
        ok = sequence_trial_run(setting->sample, &fitting.stage, fitting.reservoir, fitting.state,
                                score, error) ||
             error->kind != ERROR_MEMORY;
    } else if (ok && add_rows(&fitting, setting->most_folds, error) &&
               solve_readout(fitting.sums, (Penalty){.mode = PENALTY_SEARCH}, &fit, NULL, error)) {
        *score = score_of_fit(&fit);
        ok = setting->run_length == 0
                 ? transfer_errors(fitting.sums, fit.penalty, score->far, error)
                 : free_run_score(spec, setting->sample, fitting.sums, &fit, setting->run_length,
                                  score, error);
    } else if (error->kind == ERROR_MEMORY) {
        ok = false; /* any other failure only rules this candidate out */
    }
    readout_free(&fit);
    free(fitting.state);
    input_stage_close(&fitting.stage);
    free(fitting.wanted);
    sums_close(fitting.sums);
    reservoir_close(fitting.reservoir);
    spec_free(&fitting.spec);
    return ok;
}

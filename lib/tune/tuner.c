#include "tune/tuner.h"

#include <math.h>

#include "base/arena.h"
#include "base/memory.h"
#include "fit/solve.h"
#include "flow/calibrate.h"
#include "tune/loop_training.h"
#include "tune/trial.h"

enum { MOST_REFITS = 4 };

/* Keys are unlike if many of them vary so much less than all of them together. */
#define UNLIKE_FACTOR 3

typedef struct {
    Tuner *tuner;
    Calibrator calibrator;
    const Rereadable *text;
    const char *name;
} Calibrating;

static bool calibrate_text(void *context, Input *input, Error *error)
{
    Calibrating *job = context;
    Tuner *tuner = job->tuner;
    job->name = input->name;
    ReadStatus status = input_need(input, 1, error);
    if (status != READ_OK)
        return status == READ_END;
    tuner->calibrated[tuner->calibrated_count++] = job->text;
    return expect_plain_text(input, error) && calibrate_add(&job->calibrator, input, error);
}

/* Only a forecast, with the loop open, has seasons and a scale found for it unasked. */
static bool is_forecast(const TunerOptions *options)
{
    return goal_request_is_ahead(options->goal) && !options->goal->classify && !options->simulate;
}

static Survey survey_of(const Calibrator *calibrator)
{
    Survey survey = {.forecasts_input = calibrator->samples_targets};
    SequenceSizes sizes = season_sample_sizes(&calibrator->seasons);
    const Moments *pooled = &calibrator->spec->inputs[calibrator->seasonal_inputs[0]].seen;
    survey.longest_sequence = sizes.longest;
    survey.unlike_keys = survey.forecasts_input && calibrator->keys->column.name &&
                         UNLIKE_FACTOR * sizes.small_deviation < moments_deviation(pooled);
    return survey;
}

static bool calibrate(Tuner *tuner, const Corpus *corpus, Error *error)
{
    const TunerOptions *options = &tuner->options;
    OutlookSettings *outlook = &options->inputs->outlook;
    Calibrating job = {
        tuner, .calibrator = {options->inputs, corpus->options, corpus->keys,
                              .targets = is_forecast(options) ? &options->goal->targets : NULL,
                              .max_memory = options->max_memory,
                              .keeps_glitches = options->goal->keeps_glitches}};
    bool ok = true;
    for (size_t i = 0; ok && i < corpus->count && tuner->calibrated_count < MAX_MARKERS; i++) {
        job.text = &corpus->texts[i];
        ok = rereadable_read(&corpus->texts[i], calibrate_text, &job, error);
    }
    if (ok && tuner->calibrated_count == 0)
        ok = FAIL(error, "%s: is empty; give a text with data rows", job.name);
    outlook->find_seasons |= !outlook->seasons_said && job.calibrator.samples_targets;
    ok = ok && calibrate_finish(&job.calibrator, job.name, error);
    if (ok)
        tuner->survey = survey_of(&job.calibrator);
    tuner->found = *outlook;
    calibrator_close(&job.calibrator);
    return ok;
}

static bool search_plain(Tuner *tuner, const Corpus *corpus, Error *error)
{
    tuner->plain.options = &tuner->options;
    if (!sample_search(&tuner->plain, corpus, error))
        return false;
    tuner->candidate = sample_search_winner(&tuner->plain);
    return true;
}

static bool search_banded(Tuner *tuner, const Corpus *corpus, Error *error)
{
    const TunerOptions *options = &tuner->options;
    Spec *inputs = options->inputs;
    BandedSetting setting = {inputs, corpus, options->goal, options->threads, options->max_memory};
    Recipe asked = options->recipe;
    if ((unsigned)asked.precision == UNSET)
        asked.precision = recipe_blank().precision;
    return goal_request_in_rows(options->goal, inputs, error) &&
           banded_search(&tuner->banded, &setting, &tuner->survey, &asked, options->trials, error);
}

/* Leaves the inputs with the outlook that the final fit is to have. */
static bool search_both(Tuner *tuner, const Corpus *corpus, Error *error)
{
    Spec *inputs = tuner->options.inputs;
    const BandedSearch *banded = &tuner->banded;
    if (!search_banded(tuner, corpus, error))
        return false;
    if (!banded->suits || banded->contested) {
        if (!spec_take_outlook(inputs, &(OutlookSettings){0}, error) ||
            !search_plain(tuner, corpus, error))
            return false;
        if (!banded->suits ||
            tuner->plain.as_fitted.over_persistence <= banded->trials[banded->best].score.squared)
            return true;
    }
    tuner->plain.choice = NULL;
    tuner->candidate = (Candidate){banded->choice.recipe, 0};
    return spec_take_outlook(inputs, &banded->choice.outlook, error);
}

bool tuner_search(Tuner *tuner, Error *error)
{
    const TunerOptions *options = &tuner->options;
    QuietCorpus quiet;
    const Corpus *corpus = corpus_quieten(&options->corpus, &quiet);
    arena_open(options->max_memory);
    /* Modes are counted only in calibration, but most bad options need not wait for that. */
    return sample_search_check(options, error) && calibrate(tuner, corpus, error) &&
           (options->goal->classify ? search_plain : search_both)(tuner, corpus, error);
}

/* A closed loop keeps the penalties that its free runs chose, in proportion to the rows. */
static bool solve(Tuner *tuner, Error *error)
{
    Trainer *trainer = &tuner->trainer;
    BandPenalties penalties = {0};
    if (recipe_pools(&tuner->spec.recipe))
        penalties = (BandPenalties){1, {tuner->plain.choice->score.penalty}};
    if (!trainer_solve(trainer, &penalties, &tuner->readout, error))
        return false;
    if (tuner->plain.run_length == 0 || isinf(tuner->plain.choice->score.overall))
        return true;
    const TrialScore *score = &tuner->plain.as_fitted;
    double growth = (double)tuner->readout.rows / (double)score->rows;
    /* At the edge of rounding, every fold may be solved and yet not the whole. */
    for (int decades = 0; decades < MOST_REFITS; decades++) {
        Penalty penalty = {.mode = PENALTY_PAIR};
        for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
            penalty.on[group] = penalty_shifted(score->penalty.on[group] * growth, decades);
        readout_free(&tuner->readout);
        if (solve_readout(trainer->sums, penalty, &tuner->readout, tuner_reporter(&tuner->options),
                          error))
            return true;
        if (error->kind == ERROR_MEMORY)
            break;
    }
    return false;
}

bool tuner_fit(Tuner *tuner, Error *error)
{
    const TunerOptions *options = &tuner->options;
    const Corpus *corpus = &options->corpus;
    const Candidate *candidate = &tuner->candidate;
    tuner->request = *options->goal;
    tuner->request.per_row |= tuner->plain.goal.per_row;
    if (tuner->plain.choice)
        tuner->request.washout = tuner->plain.goal.washout;
    bool ok = candidate_make_spec(candidate, options->inputs, &tuner->spec, error);
    trainer_init(&tuner->trainer,
                 &(TrainerOptions){&tuner->spec, &tuner->request, corpus->options, corpus->keys,
                                   FOLDS_MANY, options->threads, options->max_memory,
                                   candidate->noise, candidate->recipe.seed});
    if (tuner->plain.loop_choice) {
        tuner->request.limits = tuner->plain.loops.limits;
        return ok && loop_train(&tuner->trainer, corpus, tuner->plain.loop_choice->settings,
                                &tuner->readout, error);
    }
    ok = ok && corpus_train(corpus, &tuner->trainer, error) && solve(tuner, error);
    tuner->readout.for_closed_loop = tuner->plain.run_length > 0;
    tuner->readout.noise = candidate->noise;
    return ok;
}

void tuner_close(Tuner *tuner)
{
    readout_free(&tuner->readout);
    trainer_close(&tuner->trainer);
    spec_free(&tuner->spec);
    sample_search_close(&tuner->plain);
}

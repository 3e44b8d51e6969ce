#include "tune/tuner.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "fit/angle_targets.h"
#include "fit/solve.h"
#include "flow/calibrate.h"
#include "reservoir/generate.h"
#include "tune/loop_training.h"
#include "tune/sequence_trial.h"
#include "tune/trial.h"

enum { MOST_REFITS = 4 };

/* Keys are unlike if many of them vary so much less than all of them together. */
#define UNLIKE_FACTOR 3
/* With so many times a loop fit's squared error after its starts, the search of reservoirs ends. */
#define OUTCLASSED 10

static const Reporter *reporter_of(const Tuner *tuner)
{
    return tuner->options.corpus.options->reporter;
}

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

static bool settle_space(const TunerOptions *options, Space *space, Error *error)
{
    *space = (Space){options->recipe, spec_channel_count(options->inputs),
                     .closed_loop = options->simulate,
                     .any_precision = (unsigned)options->recipe.precision == UNSET};
    if (space->any_precision)
        space->defaults.precision = recipe_blank().precision;
    if (!recipe_settle(&space->defaults, space->channel_count, NULL, error))
        return false;
    size_t features =
        spec_feature_count(&(Spec){space->defaults, .input_count = space->channel_count});
    return features <= MAX_SEARCHED_FEATURES ||
           FAIL_USAGE(error,
                      "%zu units and taps are more than the %d that can be tuned; use fewer units "
                      "or inputs",
                      features, MAX_SEARCHED_FEATURES);
}

/* Candidates can be compared only on the same rows, so all get the defaults' washout. */
static bool plan_sample(Tuner *tuner, Space *space, Error *error)
{
    const TunerOptions *options = &tuner->options;
    Spec spec = {space->defaults, .input_count = space->channel_count}; /* only for its size */
    bool ok =
        memory_allows(options->max_memory, spec_generation_bytes(&spec), "use fewer units",
                      error) &&
        candidate_make_spec(&(Candidate){space->defaults, 0}, options->inputs, &spec, error) &&
        goal_from_request(&tuner->goal, options->goal, &spec, error);
    if (ok) {
        sample_plan(&tuner->sample, &spec, &tuner->goal);
        space->washout = tuner->goal.washout;
    }
    spec_free(&spec);
    return ok;
}

static bool read_sample(Tuner *tuner, const Corpus *corpus, Space *space, Error *error)
{
    const TunerOptions *options = &tuner->options;
    return settle_space(options, space, error) && plan_sample(tuner, space, error) &&
           sampler_fill(&tuner->sample, &tuner->goal, options->goal, options->inputs, corpus,
                        options->max_memory, error) &&
           angle_targets_find(&tuner->goal,
                              &(Spec){space->defaults, options->inputs->input_count,
                                      options->inputs->inputs,
                                      .further_channels = options->inputs->further_channels},
                              error);
}

static bool choose_run_length(Tuner *tuner, Error *error)
{
    const TunerOptions *options = &tuner->options;
    const Goal *goal = &tuner->goal;
    if (!options->simulate)
        return true;
    size_t fed = 0;
    for (size_t i = 0; !goal->classify && goal->horizons[0] == 1 && i < goal->target_count; i++)
        fed += goal->targets[i].input != NOT_AN_INPUT;
    if (fed == 0)
        return FAIL_USAGE(error, "--simulate needs an input that is predicted one row ahead; give "
                                 "--target INPUT --horizon 1");
    size_t usual = usual_run_length(fed, options->inputs);
    tuner->run_length = options->run_length > 0 ? options->run_length : usual;
    return true;
}

typedef struct {
    TrialSetting setting;
    Tuner *tuner;
    size_t first;
    struct {
        bool failed;
        Error error;
    } workers[TRIALS_PER_ROUND];
} Round;

static void run_trial(void *context, size_t index, unsigned worker)
{
    Round *round = context;
    Tuning *tuning = &round->tuner->tuning;
    Trial *trial = &tuning->trials[round->first + index];
    if (worker == 0)
        report_progress(reporter_of(round->tuner), "searching", (double)(round->first + index),
                        (double)tuning->budget);
    if (!round->workers[worker].failed)
        round->workers[worker].failed = !trial_run(&round->setting, &trial->candidate,
                                                   &trial->score, &round->workers[worker].error);
}

/* Trials run side by side as far as memory allows, and share out the threads that are left. */
static bool plan_workers(const Tuner *tuner, TrialSetting *setting, unsigned *workers, Error *error)
{
    const TunerOptions *options = &tuner->options;
    Candidate largest = space_largest(&tuner->tuning.space);
    double sample = (double)tuner->sample.capacity * (double)tuner->sample.row_bytes;
    for (*workers = (unsigned)min_size(options->threads, TRIALS_PER_ROUND);; --*workers) {
        setting->threads = (options->threads + *workers - 1) / *workers;
        double bytes = sample + *workers * trial_memory_bytes(setting, &largest);
        if (memory_allows(options->max_memory, bytes, "use fewer units or threads", error))
            return true;
        if (*workers == 1)
            return false;
    }
}

/* Unless the user says how long runs will be, a loop fit and its rival run through whole folds. */
static size_t final_run_length(const Tuner *tuner)
{
    return tuner->options.run_length > 0 ? tuner->run_length : tuner->sample.count;
}

static bool search_loops(Tuner *tuner, Error *error)
{
    const TunerOptions *options = &tuner->options;
    const Goal *goal = &tuner->goal;
    if (!options->simulate || options->recipe.precision == PRECISION_F32 ||
        !goal_is_all_fed_back(goal, options->inputs) ||
        goal->target_count == options->inputs->input_count)
        return true;
    LoopQuest quest = {options->inputs,    &tuner->sample,          &options->recipe,
                       reporter_of(tuner), options->trials,         options->threads,
                       tuner->run_length,  final_run_length(tuner), options->max_memory};
    return loop_search(&tuner->loops, &quest, error);
}

/*
 * A reservoir sees the level. Where that plays no part, it can hold its course only by knowing the
 * manoeuvres, and held-out rows hide this when the manoeuvres repeat.
 */
static bool reservoirs_are_outclassed(const Tuner *tuner)
{
    const LoopTrial *best = tuner->loops.best;
    return tuner->loops.integrates ||
           (best && tuner->tuning.count > 1 &&
            OUTCLASSED * best->overall < tuning_choice(&tuner->tuning)->score.overall);
}

/*
 * The chosen reservoir was the luckiest of many, so it is scored afresh, as the loop fits were: on
 * halves, or where the folds are those that chose it, with another seed.
 */
static bool hold_final(Tuner *tuner, Error *error)
{
    const LoopSearch *loops = &tuner->loops;
    if (!loops->best)
        return true;
    TrialSetting setting = {tuner->options.inputs, &tuner->sample, final_run_length(tuner), 1,
                            .most_folds = loops->folds};
    Candidate rival = tuner->candidate;
    rival.recipe.seed += loops->folds == MAX_FOLDS;
    TrialScore score = {.overall = INFINITY};
    if (!loops->integrates && !trial_run(&setting, &rival, &score, error))
        return false;
    tuner->rival_error = score.overall;
    if (loops->best->overall < CLEARLY_LESS * score.overall) {
        tuner->loop_choice = loops->best;
        tuner->candidate = (Candidate){loops->best->recipe, 0};
    }
    return true;
}

static bool run_rounds(Tuner *tuner, bool tolls, Error *error)
{
    Tuning *tuning = &tuner->tuning;
    Round round = {
        {tuner->options.inputs, &tuner->sample, tuner->run_length, .tolls_cancelling = tolls},
        .tuner = tuner};
    unsigned workers = 1;
    Pool *pool = NULL;
    bool ok =
        plan_workers(tuner, &round.setting, &workers, error) && (pool = pool_open(workers, error));
    for (size_t count; ok && (count = tuning_propose(tuning)) > 0; round.first += count) {
        pool_run(pool, run_trial, &round, count);
        for (unsigned i = 0; ok && i < workers; i++) {
            ok = !round.workers[i].failed;
            *error = round.workers[i].error;
        }
        /* If it is the data that cannot be fitted, the final fit will say why. */
        if (tuning->trials[0].score.fold_count == 0 || reservoirs_are_outclassed(tuner))
            break;
    }
    pool_close(pool);
    return ok;
}

static void try_pooling(const Tuner *tuner, Space *space)
{
    TunerOptions options = tuner->options;
    options.recipe.pool = POOL_SEQUENCE;
    Space pooled;
    Error why;
    bool ok = settle_space(&options, &pooled, &why);
    Spec spec = {pooled.defaults, .input_count = pooled.channel_count};
    /* An eighth more, for the keys. */
    if (ok && memory_allows(options.max_memory,
                            1.125 * sums_memory_bytes(&spec, &tuner->goal, FOLDS_ONE, 1),
                            "use fewer units", &why))
        *space = pooled;
    else
        report_warning(reporter_of(tuner),
                       "the sequences are not pooled, though that labels them better: %s",
                       why.text);
}

/*
 * Labels that often change within a sequence belong to the rows. If none does, they belong to the
 * sequences, and pooling pays once each class has a few of those.
 */
static void choose_verdict(Tuner *tuner, Space *space)
{
    enum { SEQUENCES_PER_CLASS = 3, SEQUENCES_PER_MIXED = 10 };
    const Sample *sample = &tuner->sample;
    Goal *goal = &tuner->goal;
    size_t enough = max_size(FEWEST_SEQUENCES, SEQUENCES_PER_CLASS * sample->labels.count);
    if (tuner->options.recipe.pool == UNSET && sample->mixed_count == 0 && !goal->per_row &&
        goal_reach(goal) == 0 && sample->labelled_count >= enough)
        try_pooling(tuner, space);
    if (!recipe_pools(&space->defaults)) {
        goal->per_row |= SEQUENCES_PER_MIXED * sample->mixed_count > sample->labelled_count;
        return;
    }
    if (tuner->options.goal->washout == UNSET)
        goal->washout = 0;
    /* Nothing is washed out, so a candidate may remember a whole sequence. */
    space->washout =
        (unsigned)min_size(sample->offered / max_size(sample->sequence_count, 1), INT_MAX);
}

static bool search_reservoirs(Tuner *tuner, const Space *space, bool tolls, Error *error)
{
    tuning_close(&tuner->tuning);
    if (!tuning_open(&tuner->tuning, space, tuner->options.trials, error) ||
        !run_rounds(tuner, tolls, error))
        return false;
    tuner->choice = tuning_choice(&tuner->tuning);
    tuner->candidate = tuner->choice->candidate;
    tuner->as_fitted = tuner->choice->score;
    return true;
}

/*
 * The final fit tolls weights that cancel. If the choice clearly needs such weights, another may
 * not, so the search is made again under the toll. A closed loop keeps what its free runs need.
 */
static bool charge_toll(Tuner *tuner, const Space *space, Error *error)
{
    if (tuner->goal.classify || tuner->loop_choice)
        return true;
    TrialSetting setting = {tuner->options.inputs, &tuner->sample, tuner->run_length, 1,
                            .tolls_cancelling = true};
    TrialScore tolled;
    if (!trial_run(&setting, &tuner->candidate, &tolled, error))
        return false;
    if (tuner->as_fitted.overall < CLEARLY_LESS * tolled.overall)
        return tuner->run_length > 0 || search_reservoirs(tuner, space, true, error);
    tuner->as_fitted = tolled;
    return true;
}

static bool search_plain(Tuner *tuner, const Corpus *corpus, Error *error)
{
    const TunerOptions *options = &tuner->options;
    Space space;
    if (!read_sample(tuner, corpus, &space, error) || !choose_run_length(tuner, error))
        return false;
    if (tuner->goal.classify)
        choose_verdict(tuner, &space);
    if (recipe_pools(&space.defaults) && sample_widen(&tuner->sample) &&
        !sampler_fill(&tuner->sample, &tuner->goal, options->goal, options->inputs, corpus,
                      options->max_memory, error))
        return false;
    if (!search_loops(tuner, error) || !search_reservoirs(tuner, &space, false, error) ||
        !hold_final(tuner, error) || !charge_toll(tuner, &space, error))
        return false;
    free(tuner->sample.rows);
    tuner->sample.rows = NULL;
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
            tuner->as_fitted.over_persistence <= banded->trials[banded->best].score.squared)
            return true;
    }
    tuner->choice = NULL;
    tuner->candidate = (Candidate){banded->choice.recipe, 0};
    return spec_take_outlook(inputs, &banded->choice.outlook, error);
}

bool tuner_search(Tuner *tuner, Error *error)
{
    const TunerOptions *options = &tuner->options;
    QuietCorpus quiet;
    const Corpus *corpus = corpus_quieten(&options->corpus, &quiet);
    Space space;
    /* Modes are counted only in calibration, but most bad options need not wait for that. */
    return settle_space(options, &space, error) && calibrate(tuner, corpus, error) &&
           (options->goal->classify ? search_plain : search_both)(tuner, corpus, error);
}

/* A closed loop keeps the penalties that its free runs chose, in proportion to the rows. */
static bool solve(Tuner *tuner, Error *error)
{
    Trainer *trainer = &tuner->trainer;
    BandPenalties penalties = {0};
    if (recipe_pools(&tuner->spec.recipe))
        penalties = (BandPenalties){1, {tuner->choice->score.penalty}};
    if (!trainer_solve(trainer, &penalties, &tuner->readout, error))
        return false;
    if (tuner->run_length == 0 || isinf(tuner->choice->score.overall))
        return true;
    const TrialScore *score = &tuner->as_fitted;
    double growth = (double)tuner->readout.rows / (double)score->rows;
    /* At the edge of rounding, every fold may be solved and yet not the whole. */
    for (int decades = 0; decades < MOST_REFITS; decades++) {
        Penalty penalty = {.mode = PENALTY_PAIR};
        for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
            penalty.on[group] = penalty_shifted(score->penalty.on[group] * growth, decades);
        readout_free(&tuner->readout);
        if (solve_readout(trainer->sums, penalty, &tuner->readout, reporter_of(tuner), error))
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
    tuner->request.per_row |= tuner->goal.per_row;
    if (tuner->choice)
        tuner->request.washout = tuner->goal.washout;
    bool ok = candidate_make_spec(candidate, options->inputs, &tuner->spec, error);
    trainer_init(&tuner->trainer,
                 &(TrainerOptions){&tuner->spec, &tuner->request, corpus->options, corpus->keys,
                                   FOLDS_MANY, options->threads, options->max_memory,
                                   candidate->noise, candidate->recipe.seed});
    if (tuner->loop_choice) {
        tuner->request.limits = tuner->loops.limits;
        return ok && loop_train(&tuner->trainer, corpus, tuner->loop_choice->settings,
                                &tuner->readout, error);
    }
    ok = ok && corpus_train(corpus, &tuner->trainer, error) && solve(tuner, error);
    tuner->readout.for_closed_loop = tuner->run_length > 0;
    tuner->readout.noise = candidate->noise;
    return ok;
}

void tuner_close(Tuner *tuner)
{
    readout_free(&tuner->readout);
    trainer_close(&tuner->trainer);
    spec_free(&tuner->spec);
    tuning_close(&tuner->tuning);
    sample_free(&tuner->sample);
    goal_free(&tuner->goal);
}

#include "tune/sample_search.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "fit/angle_targets.h"
#include "fit/solve.h"
#include "reservoir/generate.h"
#include "tune/loop_training.h"
#include "tune/sequence_trial.h"
#include "tune/trial.h"

/* With so many times a loop fit's squared error after its starts, the search of reservoirs ends. */
#define OUTCLASSED 10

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

bool sample_search_check(const TunerOptions *options, Error *error)
{
    Space space;
    return settle_space(options, &space, error);
}

/* Candidates can be compared only on the same rows, so all get the defaults' washout. */
static bool plan_sample(SampleSearch *search, Space *space, Error *error)
{
    const TunerOptions *options = search->options;
    Spec spec = {space->defaults, .input_count = space->channel_count}; /* only for its size */
    bool ok =
        memory_allows(options->max_memory, spec_generation_bytes(&spec), "use fewer units",
                      error) &&
        candidate_make_spec(&(Candidate){space->defaults, 0}, options->inputs, &spec, error) &&
        goal_from_request(&search->goal, options->goal, &spec, error);
    if (ok) {
        sample_plan(&search->sample, &spec, &search->goal);
        space->washout = search->goal.washout;
    }
    spec_free(&spec);
    return ok;
}

static bool read_sample(SampleSearch *search, const Corpus *corpus, Space *space, Error *error)
{
    const TunerOptions *options = search->options;
    return settle_space(options, space, error) && plan_sample(search, space, error) &&
           sampler_fill(&search->sample, &search->goal, options->goal, options->inputs, corpus,
                        options->max_memory, error) &&
           angle_targets_find(&search->goal,
                              &(Spec){space->defaults, options->inputs->input_count,
                                      options->inputs->inputs,
                                      .further_channels = options->inputs->further_channels},
                              error);
}

static bool choose_run_length(SampleSearch *search, Error *error)
{
    const TunerOptions *options = search->options;
    const Goal *goal = &search->goal;
    if (!options->simulate)
        return true;
    size_t fed = 0;
    for (size_t i = 0; !goal->classify && goal->horizons[0] == 1 && i < goal->target_count; i++)
        fed += goal->targets[i].input != NOT_AN_INPUT;
    if (fed == 0)
        return FAIL_USAGE(error, "--simulate needs an input that is predicted one row ahead; give "
                                 "--target INPUT --horizon 1");
    size_t usual = usual_run_length(fed, options->inputs);
    search->run_length = options->run_length > 0 ? options->run_length : usual;
    return true;
}

typedef struct {
    TrialSetting setting;
    SampleSearch *search;
    size_t first;
    struct {
        bool failed;
        Error error;
    } workers[TRIALS_PER_ROUND];
} Round;

static void run_trial(void *context, size_t index, unsigned worker)
{
    Round *round = context;
    Tuning *tuning = &round->search->tuning;
    Trial *trial = &tuning->trials[round->first + index];
    if (worker == 0)
        report_progress(tuner_reporter(round->search->options), "searching",
                        (double)(round->first + index), (double)tuning->budget);
    if (!round->workers[worker].failed)
        round->workers[worker].failed = !trial_run(&round->setting, &trial->candidate,
                                                   &trial->score, &round->workers[worker].error);
}

/* Trials run side by side as far as memory allows, and share out the threads that are left. */
static bool plan_workers(const SampleSearch *search, TrialSetting *setting, unsigned *workers,
                         Error *error)
{
    const TunerOptions *options = search->options;
    Candidate largest = space_largest(&search->tuning.space);
    double sample = (double)search->sample.capacity * (double)search->sample.row_bytes;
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
static size_t final_run_length(const SampleSearch *search)
{
    return search->options->run_length > 0 ? search->run_length : search->sample.count;
}

static bool search_loops(SampleSearch *search, Error *error)
{
    const TunerOptions *options = search->options;
    const Goal *goal = &search->goal;
    if (!options->simulate || options->recipe.precision == PRECISION_F32 ||
        !goal_is_all_fed_back(goal, options->inputs) ||
        goal->target_count == options->inputs->input_count)
        return true;
    LoopQuest quest = {
        options->inputs,    &search->sample,  &options->recipe,   tuner_reporter(search->options),
        options->trials,    options->threads, search->run_length, final_run_length(search),
        options->max_memory};
    return loop_search(&search->loops, &quest, error);
}

/*
 * A reservoir sees the level. Where that plays no part, it can hold its course only by knowing the
 * manoeuvres, and held-out rows hide this when the manoeuvres repeat.
 */
static bool reservoirs_are_outclassed(const SampleSearch *search)
{
    const LoopTrial *best = search->loops.best;
    return search->loops.integrates ||
           (best && search->tuning.count > 1 &&
            OUTCLASSED * best->overall < tuning_choice(&search->tuning)->score.overall);
}

/*
 * The chosen reservoir was the luckiest of many, so it is scored afresh, as the loop fits were: on
 * halves, or where the folds are those that chose it, with another seed.
 */
static bool hold_final(SampleSearch *search, Error *error)
{
    const LoopSearch *loops = &search->loops;
    if (!loops->best)
        return true;
    TrialSetting setting = {search->options->inputs, &search->sample, final_run_length(search), 1,
                            .most_folds = loops->folds};
    Candidate rival = search->choice->candidate;
    rival.recipe.seed += loops->folds == MAX_FOLDS;
    TrialScore score = {.overall = INFINITY};
    if (!loops->integrates && !trial_run(&setting, &rival, &score, error))
        return false;
    search->rival_error = score.overall;
    if (loops->best->overall < CLEARLY_LESS * score.overall)
        search->loop_choice = loops->best;
    return true;
}

static bool run_rounds(SampleSearch *search, bool tolls, Error *error)
{
    Tuning *tuning = &search->tuning;
    Round round = {
        {search->options->inputs, &search->sample, search->run_length, .tolls_cancelling = tolls},
        .search = search};
    unsigned workers = 1;
    Pool *pool = NULL;
    bool ok =
        plan_workers(search, &round.setting, &workers, error) && (pool = pool_open(workers, error));
    for (size_t count; ok && (count = tuning_propose(tuning)) > 0; round.first += count) {
        pool_run(pool, run_trial, &round, count);
        for (unsigned i = 0; ok && i < workers; i++) {
            ok = !round.workers[i].failed;
            *error = round.workers[i].error;
        }
        /* If it is the data that cannot be fitted, the final fit will say why. */
        if (tuning->trials[0].score.fold_count == 0 || reservoirs_are_outclassed(search))
            break;
    }
    pool_close(pool);
    return ok;
}

static void try_pooling(const SampleSearch *search, Space *space)
{
    TunerOptions options = *search->options;
    options.recipe.pool = POOL_SEQUENCE;
    Space pooled;
    Error why;
    bool ok = settle_space(&options, &pooled, &why);
    Spec spec = {pooled.defaults, .input_count = pooled.channel_count};
    /* An eighth more, for the keys. */
    if (ok && memory_allows(options.max_memory,
                            1.125 * sums_memory_bytes(&spec, &search->goal, FOLDS_ONE, 1),
                            "use fewer units", &why))
        *space = pooled;
    else
        report_warning(tuner_reporter(search->options),
                       "the sequences are not pooled, though that labels them better: %s",
                       why.text);
}

/*
 * Labels that often change within a sequence belong to the rows. If none does, they belong to the
 * sequences, and pooling pays once each class has a few of those.
 */
static void choose_verdict(SampleSearch *search, Space *space)
{
    enum { SEQUENCES_PER_CLASS = 3, SEQUENCES_PER_MIXED = 10 };
    const Sample *sample = &search->sample;
    Goal *goal = &search->goal;
    size_t enough = max_size(FEWEST_SEQUENCES, SEQUENCES_PER_CLASS * sample->labels.count);
    if (search->options->recipe.pool == UNSET && sample->mixed_count == 0 && !goal->per_row &&
        goal_reach(goal) == 0 && sample->labelled_count >= enough)
        try_pooling(search, space);
    if (!recipe_pools(&space->defaults)) {
        goal->per_row |= SEQUENCES_PER_MIXED * sample->mixed_count > sample->labelled_count;
        return;
    }
    if (search->options->goal->washout == UNSET)
        goal->washout = 0;
    /* Nothing is washed out, so a candidate may remember a whole sequence. */
    space->washout =
        (unsigned)min_size(sample->offered / max_size(sample->sequence_count, 1), INT_MAX);
}

static bool search_reservoirs(SampleSearch *search, const Space *space, bool tolls, Error *error)
{
    tuning_close(&search->tuning);
    if (!tuning_open(&search->tuning, space, search->options->trials, error) ||
        !run_rounds(search, tolls, error))
        return false;
    search->choice = tuning_choice(&search->tuning);
    search->as_fitted = search->choice->score;
    return true;
}

/*
 * The final fit tolls weights that cancel. If the choice clearly needs such weights, another may
 * not, so the search is made again under the toll. A closed loop keeps what its free runs need.
 */
static bool charge_toll(SampleSearch *search, const Space *space, Error *error)
{
    if (search->goal.classify || search->loop_choice)
        return true;
    TrialSetting setting = {search->options->inputs, &search->sample, search->run_length, 1,
                            .tolls_cancelling = true};
    TrialScore tolled;
    if (!trial_run(&setting, &search->choice->candidate, &tolled, error))
        return false;
    if (search->as_fitted.overall < CLEARLY_LESS * tolled.overall)
        return search->run_length > 0 || search_reservoirs(search, space, true, error);
    search->as_fitted = tolled;
    return true;
}

bool sample_search(SampleSearch *search, const Corpus *corpus, Error *error)
{
    const TunerOptions *options = search->options;
    Space space;
    if (!read_sample(search, corpus, &space, error) || !choose_run_length(search, error))
        return false;
    if (search->goal.classify)
        choose_verdict(search, &space);
    if (recipe_pools(&space.defaults) && sample_widen(&search->sample) &&
        !sampler_fill(&search->sample, &search->goal, options->goal, options->inputs, corpus,
                      options->max_memory, error))
        return false;
    if (!search_loops(search, error) || !search_reservoirs(search, &space, false, error) ||
        !hold_final(search, error) || !charge_toll(search, &space, error))
        return false;
    free(search->sample.rows);
    search->sample.rows = NULL;
    return true;
}

Candidate sample_search_winner(const SampleSearch *search)
{
    return search->loop_choice ? (Candidate){search->loop_choice->recipe, 0}
                               : search->choice->candidate;
}

void sample_search_close(SampleSearch *search)
{
    tuning_close(&search->tuning);
    sample_free(&search->sample);
    goal_free(&search->goal);
}

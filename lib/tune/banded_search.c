#include "tune/banded_search.h"

#include <math.h>

#include "base/memory.h"
#include "clock/season_sample.h"
#include "reservoir/kind.h"

/* The outlook has lags of its own, and mixers gain more than as many units. */
enum { START_UNITS = 32, START_TAPS = 2, OTHER_UNITS = 100, OTHER_TAPS = 16, MORE_MIXERS = 384 };
/* With more horizons, a plain readout has too many weights to be worth its search. */
enum { FEW_HORIZONS = 8 };

typedef struct {
    BandedSearch *search;
    BandedSetting setting; /* with the trials' own request */
    const Survey *survey;
    const Recipe *asked;
} Job;

/* Changes a design in one way, or gives false if that is not for the search to change. */
typedef bool Change(const Job *job, Design *design);

static bool scale_is_open(const Job *job)
{
    return job->setting.inputs->outlook.scale == SCALE_UNSAID && !job->survey->unlike_keys;
}

static bool other_scale(const Job *job, Design *design)
{
    ScaleRule *scale = &design->outlook.scale;
    *scale = *scale == SCALE_RUNNING ? SCALE_FIXED : SCALE_RUNNING;
    return scale_is_open(job);
}

/* A day or a week that is too faint to be found may still help a forecast. */
static bool add_calendar(const Job *job, Design *design)
{
    Periods calendar = calendar_periods(job->setting.inputs->every);
    Spec spec = {.outlook = design->outlook};
    for (size_t i = 0; i < calendar.count && spec.outlook.season_count < MAX_SEASONS; i++)
        if (2 * calendar.rows[i] <= job->survey->longest_sequence)
            spec_add_season(&spec, (uint32_t)calendar.rows[i]);
    bool added = spec.outlook.season_count > design->outlook.season_count;
    design->outlook = spec.outlook;
    return added && design->outlook.find_seasons;
}

static bool more_mixers(const Job *job, Design *design)
{
    design->outlook.mixers = MORE_MIXERS;
    return job->setting.inputs->outlook.mixers == 0;
}

static bool other_reservoir(const Job *job, Design *design)
{
    design->recipe.units = job->asked->units == UNSET ? OTHER_UNITS : job->asked->units;
    design->recipe.taps = OTHER_TAPS;
    return true;
}

/*
 * A change must take the error down to `share`, since one stretch of rows can favour it by luck.
 * More mixers seldom hurt, and gain more on all the rows than in a trial.
 */
static const struct {
    Change *apply;
    double share;
} changes[] = {
    {other_scale, 0.98}, {add_calendar, 0.99}, {other_reservoir, 0.98}, {more_mixers, 1}};

static bool try_design(Job *job, const Design *design, double share, size_t total, Error *error)
{
    BandedSearch *search = job->search;
    BandedTrial *trial = &search->trials[search->count];
    report_progress(job->setting.corpus->options->reporter, "searching", (double)search->count,
                    (double)total);
    trial->design = *design;
    if (!banded_trial_run(&job->setting, design, &trial->score, error))
        return false;
    if (trial->score.absolute < share * search->trials[search->best].score.absolute)
        search->best = search->count;
    search->count++;
    return true;
}

/* Each change is tried once, on the best design so far. */
static bool try_changes(Job *job, size_t budget, Error *error)
{
    _Static_assert(COUNT_OF(changes) < MOST_BANDED_TRIALS, "every trial is kept");
    BandedSearch *search = job->search;
    budget = min_size(budget, 1 + COUNT_OF(changes));
    for (size_t i = 0; i < COUNT_OF(changes) && search->count < budget; i++) {
        Design design = search->trials[search->best].design;
        if (isfinite(search->trials[0].score.absolute) && changes[i].apply(job, &design) &&
            !try_design(job, &design, changes[i].share, budget, error))
            return false;
    }
    return true;
}

static bool start_design(const Job *job, bool forecasts_input, Design *design, Error *error)
{
    const Spec *inputs = job->setting.inputs;
    *design = (Design){*job->asked, inputs->outlook};
    if (design->outlook.scale == SCALE_UNSAID)
        design->outlook.scale = forecasts_input ? SCALE_RUNNING : SCALE_FIXED;
    /* A target that is no input has only the reservoir for a memory. */
    if (forecasts_input) {
        design->recipe.units = job->asked->units == UNSET ? START_UNITS : job->asked->units;
        design->recipe.taps = START_TAPS;
        /* The outlook has the long memory, and a short washout leaves a fleet more of its rows. */
        design->recipe.gain = (Range){0.8, 0.8};
        design->recipe.leak = (Range){0.1, 1};
    }
    return recipe_settle(&design->recipe, spec_channel_count(inputs), NULL, error);
}

/* A near and a far one stand for them all. */
static void thin_horizons(GoalRequest *request)
{
    size_t count = request->horizon_count;
    if (count <= 2)
        return;
    request->horizons[0] = request->horizons[count / 4];
    request->horizons[1] = request->horizons[3 * count / 4];
    request->horizon_count = 2;
}

bool banded_search(BandedSearch *search, const BandedSetting *setting, const Survey *survey,
                   const Recipe *asked, size_t budget, Error *error)
{
    GoalRequest request = *setting->request;
    Job job = {search, *setting, survey, asked};
    job.setting.request = &request;

    Spec given = *setting->inputs;
    if (given.outlook.find_seasons)
        given.outlook.season_count = 0;
    bool required = request.loss == LOSS_ABSOLUTE || spec_looks_ahead(&given) ||
                    (survey->unlike_keys && given.outlook.scale == SCALE_UNSAID);
    if (!required && setting->inputs->outlook.season_count == 0)
        return true;
    search->suits = true;
    search->contested = !required && request.horizon_count <= FEW_HORIZONS;
    if (!search->contested)
        thin_horizons(&request);
    if (!start_design(&job, survey->forecasts_input, &search->choice, error))
        return false;
    if (budget == 1 && !search->contested)
        return true;
    if (!try_design(&job, &search->choice, 1, budget, error) || !try_changes(&job, budget, error))
        return false;
    search->choice = search->trials[search->best].design;
    return true;
}

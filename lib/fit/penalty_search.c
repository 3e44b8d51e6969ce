#include "fit/penalty_search.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "fit/fold_gain.h"
#include "num/elementary.h"

/* Penalties are the rungs of a ladder, ... 0.1, 0.3, 1, 3, 10 ..., so that they print short. */
enum {
    DECADE = 2,
    RUNGS_ABOVE = 2 * DECADE, /* the mean diagonal */
    RUNGS_BELOW = 14 * DECADE,
    MOST_TRIALS = 64,
    USUAL_TRIALS = 20,
    FEWEST_SCOUTS = 512, /* fewer units are too unlike the whole */
    UNITS_PER_SCOUT = 4,
};

/* A small penalty lets in weights that fail when the data drifts, so each decade must earn this. */
#define TOLL_PER_DECADE 0.03
/*
 * Weights that cancel each other explode when a row is lost or a reading slips, and no fold shows
 * that. So they pay a toll, which goes by their cancellation times the relative error: a fit of
 * exact data needs such weights, but one of noisy data gains little by them. Once the toll has set
 * in, it is about 60 % for each decade of the weights.
 */
#define TOLL_ON_CANCELLATION 0.02
#define HARMLESS_CANCELLATION 30
/* Student's t at 5 % for seven folds. */
#define STANDARD_ERRORS 2.5
/* Errors that differ by less than about this share are level. */
#define TIE 0.01
/* A gain in merit that is too small to walk on for. */
#define NEGLIGIBLE 1e-3
/* A sweep stops at a merit this much worse than its best: the error has grown by half. */
#define HOPELESS 0.4

/* Rungs are counted down from 0, which is an infinite penalty. */
typedef struct {
    int top;     /* rung r is 10^((top - r) / 2), roughly */
    int deepest; /* 0 if the features are all constant, or there are none */
} PenaltyLadder;

typedef struct {
    int rungs[GROUP_COUNT];
    double errors[MAX_FOLDS];
    double merit; /* the logarithm of an error: lower is better */
    double toll;  /* the part of it that is for cancellation */
    bool bounded; /* the errors are only lower bounds */
} PenaltyTrial;

typedef struct {
    Validation *validation;
    const Reporter *reporter;
    bool takes_bounds;
    PenaltyLadder ladders[GROUP_COUNT];
    size_t count;
    PenaltyTrial trials[MOST_TRIALS];
} Search;

static PenaltyLadder ladder_for(const Validation *validation, PenaltyGroup group)
{
    const Sums *sums = validation->sums;
    double diagonal = 0;
    for (size_t slot = 0; slot < sums->slot_count; slot++)
        if (sums_slot_group(sums, slot) == group)
            diagonal +=
                validation_slot_variance(validation, slot) / (double)sums->blocks.in_group[group];
    diagonal *= validation->all->weight;
    if (!(diagonal > 1e-200 && diagonal < 1e300))
        return (PenaltyLadder){0};
    int decades = (int)floor(portable_log(diagonal) / M_LN10 + 0.5);
    return (PenaltyLadder){decades * DECADE + RUNGS_ABOVE + 1, RUNGS_ABOVE + RUNGS_BELOW + 1};
}

static double rung_penalty(PenaltyLadder ladder, int rung)
{
    if (rung == 0)
        return INFINITY;
    int step = ladder.top - rung, half = abs(step) % DECADE, decades = (step - half) / DECADE;
    double digit = half ? 3 : 1, power = 1;
    for (int i = 0; i < abs(decades); i++)
        power *= 10;
    return decades < 0 ? digit / power : digit * power;
}

static Penalty penalty_of(const Search *search, const PenaltyTrial *trial)
{
    Penalty penalty = {.mode = PENALTY_PAIR};
    for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
        penalty.on[group] = rung_penalty(search->ladders[group], trial->rungs[group]);
    return penalty;
}

static int compare_descending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x < y) - (x > y);
}

/* A quarter of the upper quartile. */
static double error_floor(const double *errors, size_t count)
{
    double sorted[MAX_FOLDS];
    memcpy(sorted, errors, count * sizeof *errors);
    qsort(sorted, count, sizeof *sorted, compare_descending);
    return sorted[count / 4] / 4 + DBL_MIN;
}

static double mean_log_error(const double *errors, size_t count)
{
    LogErrors logs = log_errors(errors, count, error_floor(errors, count));
    return log_errors_mean(&logs);
}

bool gain_holds(const double *errors, const double *rival, size_t count)
{
    double floor = error_floor(rival, count);
    LogErrors ours = log_errors(errors, count, floor), theirs = log_errors(rival, count, floor);
    FoldGain gain = fold_gain(&ours, &theirs, 1);
    return gain.mean > TIE &&
           (gain.worst > -TIE || gain.mean > STANDARD_ERRORS * gain.standard_error);
}

static void search_start(Search *search, Validation *validation, const Reporter *reporter)
{
    *search = (Search){.validation = validation, .reporter = reporter};
    for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
        search->ladders[group] = ladder_for(validation, group);
}

static double cancellation_toll(const Validation *validation, double log_error)
{
    double mean = 0;
    for (size_t i = 0; i < validation->fold_count; i++)
        mean += validation->cancellation[i] / (double)validation->fold_count;
    double share = TOLL_ON_CANCELLATION * fmax(mean - HARMLESS_CANCELLATION, 0) *
                   portable_exp(fmin(log_error, 0));
    return portable_log(1 + fmin(share, DBL_MAX)) / 10;
}

static void judge(const Search *search, PenaltyTrial *trial)
{
    double decades = fmax(trial->rungs[GROUP_UNITS] - RUNGS_ABOVE, 0) / DECADE;
    double log_error = mean_log_error(trial->errors, search->validation->fold_count);
    trial->toll = cancellation_toll(search->validation, log_error);
    trial->merit = log_error + TOLL_PER_DECADE * decades + trial->toll;
    /* So that a near tie does not have every party to it scored exactly. */
    trial->merit += trial->bounded ? NEGLIGIBLE : 0;
}

static void score_exactly(const Search *search, PenaltyTrial *trial)
{
    validation_run(search->validation, penalty_of(search, trial), trial->errors);
    trial->bounded = false;
    judge(search, trial);
}

static bool is_beaten(const Search *search, const PenaltyTrial *trial)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->trials[i].rungs[GROUP_UNITS] > 0 && search->trials[i].merit < trial->merit)
            return true;
    return false;
}

/* Bounds will do if they are close, or if they already show that the trial is not the best. */
static bool score_by_bounds(const Search *search, PenaltyTrial *trial)
{
    Penalty penalty = penalty_of(search, trial);
    if (!validation_start_bounds(search->validation, penalty))
        return false;
    trial->bounded = true;
    for (DowndateState state = DOWNDATE_MOVING; state == DOWNDATE_MOVING;) {
        state = validation_raise_bounds(search->validation, penalty, trial->errors);
        judge(search, trial);
        if (state == DOWNDATE_ARRIVED || is_beaten(search, trial))
            return true;
    }
    return false;
}

/* NULL when the rungs are off the ladders, or the trials have run out. */
static const PenaltyTrial *try_rungs(Search *search, const int *rungs)
{
    for (int i = 0; i < GROUP_COUNT; i++)
        if (rungs[i] < 0 || rungs[i] > search->ladders[i].deepest)
            return NULL;
    for (size_t i = 0; i < search->count; i++)
        if (memcmp(search->trials[i].rungs, rungs, sizeof search->trials[i].rungs) == 0)
            return &search->trials[i];
    if (search->count == MOST_TRIALS)
        return NULL;
    double done = (double)search->count;
    report_progress(search->reporter, "choosing penalties", done, fmax(USUAL_TRIALS, done + 2));
    PenaltyTrial *trial = &search->trials[search->count++];
    *trial = (PenaltyTrial){0};
    memcpy(trial->rungs, rungs, sizeof trial->rungs);
    if (!search->takes_bounds || !score_by_bounds(search, trial))
        score_exactly(search, trial);
    return trial;
}

static const PenaltyTrial *better(const PenaltyTrial *best, const PenaltyTrial *other)
{
    return other && (!best || other->merit < best->merit) ? other : best;
}

/* Goes down a whole ladder from `start`: the error may be level for decades before it falls. */
static const PenaltyTrial *sweep(Search *search, const int *start, const int *steps)
{
    const PenaltyTrial *best = NULL;
    for (int rungs[GROUP_COUNT] = {start[GROUP_TAPS], start[GROUP_UNITS]};;) {
        const PenaltyTrial *trial = try_rungs(search, rungs);
        best = better(best, trial);
        if (!trial || trial->merit - trial->toll > best->merit + HOPELESS)
            return best;
        rungs[GROUP_TAPS] += steps[GROUP_TAPS];
        rungs[GROUP_UNITS] += steps[GROUP_UNITS];
    }
}

/* Takes steps along one ladder, up or down, for as long as each gains something worth a trial. */
static const PenaltyTrial *walk(Search *search, const PenaltyTrial *best, int ladder, int step)
{
    for (int direction = -1; direction <= 1; direction += 2) {
        const PenaltyTrial *from;
        do {
            from = best;
            int rungs[GROUP_COUNT];
            memcpy(rungs, from->rungs, sizeof rungs);
            rungs[ladder] += direction * step;
            best = better(best, try_rungs(search, rungs));
        } while (best->merit < from->merit - NEGLIGIBLE);
    }
    return best;
}

Penalty search_linear(Validation *validation)
{
    Search search;
    search_start(&search, validation, NULL);
    const PenaltyTrial *best =
        sweep(&search, (int[GROUP_COUNT]){0, 0}, (int[GROUP_COUNT]){DECADE, 0});
    return penalty_of(&search, walk(&search, best, GROUP_TAPS, 1));
}

/* NULL if the units are all constant. */
static const PenaltyTrial *search_afresh(Search *search, const int *start)
{
    int taps = start[GROUP_TAPS];
    const PenaltyTrial *best =
        sweep(search, (int[GROUP_COUNT]){taps, RUNGS_ABOVE + 1}, (int[GROUP_COUNT]){0, 2 * DECADE});
    if (!best)
        return NULL;
    best = walk(search, best, GROUP_UNITS, DECADE);
    best = walk(search, best, GROUP_TAPS, 2 * DECADE);
    best = walk(search, best, GROUP_TAPS, DECADE);
    return walk(search, best, GROUP_UNITS, 1);
}

static const PenaltyTrial *search_from(Search *search, const int *start)
{
    const PenaltyTrial *best = walk(search, try_rungs(search, start), GROUP_UNITS, DECADE);
    return walk(search, best, GROUP_TAPS, 2 * DECADE);
}

static const PenaltyTrial *search_finely_from(Search *search, const int *start)
{
    return walk(search, search_from(search, start), GROUP_UNITS, 1);
}

/* The best of `linear` and of the trials whose gain over it holds. */
static PenaltyTrial *choose(Search *search, const PenaltyTrial *linear)
{
    const PenaltyTrial *best = linear;
    for (size_t i = 0; i < search->count; i++)
        if (gain_holds(search->trials[i].errors, linear->errors, search->validation->fold_count))
            best = better(best, &search->trials[i]);
    return &search->trials[best - search->trials];
}

/* Gives the best trial that it meets. */
typedef const PenaltyTrial *Route(Search *search, const int *start);

/*
 * Bounds flatter, so a trial that is chosen on them is scored exactly, and the route is followed
 * again.
 */
static const PenaltyTrial *follow(Search *search, Route *route, const int *start,
                                  const PenaltyTrial *linear, SearchLead *lead)
{
    for (const PenaltyTrial *best; (best = route(search, start));) {
        lead->units_rung =
            best->rungs[GROUP_UNITS] > RUNGS_ABOVE ? best->rungs[GROUP_UNITS] : RUNGS_ABOVE + 1;
        PenaltyTrial *choice = choose(search, linear);
        if (!choice->bounded)
            return choice;
        score_exactly(search, choice);
    }
    return linear;
}

/*
 * Where the units are thousands, the first quarter of them scout the ladders, at a 64th of the
 * cost. False if they are fewer, or the scouts gain nothing over `linear`.
 */
static bool scout(const Search *search, const PenaltyTrial *linear, int *rungs)
{
    const Sums *sums = search->validation->sums;
    size_t scouts = sums->blocks.in_group[GROUP_UNITS] / UNITS_PER_SCOUT;
    if (scouts <= FEWEST_SCOUTS)
        return false;
    Search small = *search;
    small.reporter = NULL;
    small.takes_bounds = false;
    validation_use_slots(search->validation,
                         round_up(sums->slots.group_end[GROUP_TAPS] + scouts, PANEL));
    search_afresh(&small, linear->rungs);
    validation_use_slots(search->validation, sums->slot_count);
    memcpy(rungs, choose(&small, small.trials)->rungs, sizeof linear->rungs);
    return rungs[GROUP_UNITS] > 0;
}

Penalty search_pair(Validation *validation, Penalty linear_penalty, SearchLead *lead,
                    const Reporter *reporter)
{
    Search search;
    search_start(&search, validation, reporter);
    int taps = 0;
    while (rung_penalty(search.ladders[GROUP_TAPS], taps) > linear_penalty.on[GROUP_TAPS])
        taps++;
    const PenaltyTrial *linear = try_rungs(&search, (int[GROUP_COUNT]){taps, 0}), *choice = linear;
    search.takes_bounds = true;
    int start[GROUP_COUNT] = {taps, lead->units_rung};
    if (lead->units_rung > 0)
        return penalty_of(&search, follow(&search, search_from, start, linear, lead));
    if (scout(&search, linear, start))
        choice = follow(&search, search_finely_from, start, linear, lead);
    if (choice == linear)
        choice = follow(&search, search_afresh, linear->rungs, linear, lead);
    return penalty_of(&search, choice);
}

Penalty search_around(Validation *validation, int *decades, bool moves)
{
    Search search;
    search_start(&search, validation, NULL);
    PenaltyTrial start = {0};
    for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
        start.rungs[group] =
            search.ladders[group].deepest > 0 ? RUNGS_ABOVE + 1 + DECADE * decades[group] : 0;
    if (!moves || validation->fold_count < 2)
        return penalty_of(&search, &start);
    const PenaltyTrial *best = try_rungs(&search, start.rungs);
    for (int group = GROUP_COUNT - 1; group >= 0; group--) {
        best = walk(&search, best, group, DECADE);
        if (best->rungs[group] > 0)
            decades[group] = (best->rungs[group] - RUNGS_ABOVE - 1) / DECADE;
    }
    return penalty_of(&search, best);
}

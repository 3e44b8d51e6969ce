#include "tune/tuning.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "fit/fold_gain.h"
#include "num/elementary.h"

enum { MOST_DRAWS = 100 };

/*
 * The best of many candidates looks better than it is. So its gain must be LEAST_GAIN after
 * STANDARD_ERRORS and its toll are taken off, it must win most folds and lose none by much, and it
 * must still gain, by a standard error, where it is fitted to one half of the rows and scored on
 * the other.
 */
#define LEAST_GAIN 0.01
#define STANDARD_ERRORS 2
#define WINNING_SHARE 0.75
#define WORST_LOSS 0.05

/*
 * Of two reservoirs that validate alike, the one with the weaker penalty on its units has larger
 * weights, and does worse once the data drifts. So each decade below a firm penalty pays a toll.
 */
#define TOLL_PER_DECADE 0.03
#define FIRM_PENALTY_PER_ROW 0.1

/* A move that changes the merit by less than this teaches nothing. */
#define TELLING_CHANGE 0.01
/* Below this mean squared error, float32's rounding may be what limits a fit. */
#define NEARLY_EXACT 1e-7
/* A mean squared error of so many variances means that a fit has run away. */
#define USELESS 4
/* Stands for the error of a fit that failed. */
#define HOPELESS 1e6

/* Large units need a larger penalty for the same effect. Classes have none: votes are bounded. */
static double firm_penalty(const Readout *fit)
{
    double variance = readout_mean_variance(fit, GROUP_UNITS);
    return fit->goal.classify ? 0 : FIRM_PENALTY_PER_ROW * (double)fit->rows * fmax(variance, 1);
}

double log_error_ratio(double error, double rival)
{
    return rival > 0 ? portable_log(fmax(fmin(error / rival, 1e12), 1e-12)) : 0;
}

/* A target that is no input has no last value, and its mean stands in. */
static double over_persistence(const Readout *fit)
{
    double sum = 0;
    for (const OutputErrors *errors = fit->errors; errors < fit->errors + fit->output_count;
         errors++)
        sum += log_error_ratio(errors->held_out, isnan(errors->persistence) ? errors->deviation
                                                                            : errors->persistence);
    return portable_exp(sum / (double)fit->output_count);
}

TrialScore score_of_fit(const Readout *fit)
{
    TrialScore score = {fit->folds.count, .penalty = fit->penalty,
                        .firm_penalty = firm_penalty(fit), .rows = fit->rows};
    for (size_t i = 0; i < score.fold_count; i++) {
        score.folds[i] = fit->folds.held_out[i];
        score.overall += score.folds[i] * (double)fit->folds.rows[i] / (double)fit->rows;
    }
    score.one_step = score.overall;
    score.over_persistence = over_persistence(fit);
    return score;
}

/* The floor is a quarter of the mean error. */
static LogErrors fold_merits(const double *errors, size_t count)
{
    double capped[MAX_FOLDS], sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += capped[i] = fmin(errors[i], HOPELESS);
    return log_errors(capped, count, sum / (double)count / 4 + DBL_MIN);
}

static double toll(const TrialScore *score)
{
    double weakness = score->firm_penalty / score->penalty.on[GROUP_UNITS];
    return weakness > 1 ? TOLL_PER_DECADE * portable_log(fmin(weakness, DBL_MAX)) / M_LN10 : 0;
}

double score_merit(const TrialScore *score)
{
    if (score->fold_count == 0)
        return INFINITY;
    LogErrors near = fold_merits(score->folds, score->fold_count),
              far = fold_merits(score->far, score->fold_count);
    return (log_errors_mean(&near) + log_errors_mean(&far)) / 2 + toll(score);
}

size_t score_wins(const TrialScore *score, const TrialScore *rival)
{
    size_t wins = 0;
    for (size_t i = 0; i < score->fold_count; i++)
        wins += score->folds[i] < rival->folds[i];
    return wins;
}

static FoldGain gains_of(const double *errors, const double *rivals, size_t count)
{
    LogErrors ours = fold_merits(errors, count), theirs = fold_merits(rivals, count);
    return fold_gain(&ours, &theirs, 0);
}

bool score_gain_holds(const TrialScore *score, const TrialScore *rival)
{
    size_t count = score->fold_count;
    if (count < 2 || !(score->overall < rival->overall))
        return false;
    /* A rival that runs away, if only on one fold, is not worth defending. */
    if (rival->overall > USELESS && score->overall < 1)
        return true;
    FoldGain near = gains_of(score->folds, rival->folds, count);
    FoldGain far = gains_of(score->far, rival->far, count);
    double doubt = STANDARD_ERRORS * near.standard_error + fmax(toll(score) - toll(rival), 0);
    return near.mean - doubt >= LEAST_GAIN &&
           (double)score_wins(score, rival) >= WINNING_SHARE * (double)count &&
           near.worst >= -WORST_LOSS && far.mean >= far.standard_error;
}

bool tuning_open(Tuning *tuning, const Space *space, size_t budget, Error *error)
{
    *tuning = (Tuning){.space = *space, .budget = budget};
    random_start(&tuning->random, space->defaults.seed, "tuning");
    tuning->trials = allocate(budget, sizeof *tuning->trials, error);
    return tuning->trials != NULL;
}

void tuning_close(Tuning *tuning)
{
    free(tuning->trials);
    *tuning = (Tuning){0};
}

/* Ties go to the earlier trial, so that the order is total. */
static bool ranks_before(const Trial *a, const Trial *b)
{
    double x = score_merit(&a->score), y = score_merit(&b->score);
    return x < y || (x == y && a < b);
}

const Trial *tuning_choice(const Tuning *tuning)
{
    const Trial *defaults = tuning->trials, *best = defaults;
    for (const Trial *trial = defaults + 1; trial < defaults + tuning->count; trial++)
        if (ranks_before(trial, best) && score_gain_holds(&trial->score, &defaults->score))
            best = trial;
    return best;
}

/* The best trial of each of the best families, in order. With too few, the last is repeated. */
static void find_leaders(const Tuning *tuning, const Trial **leaders, size_t count)
{
    for (size_t place = 0; place < count; place++) {
        const Trial *best = NULL;
        for (const Trial *trial = tuning->trials; trial < tuning->trials + tuning->count; trial++) {
            bool taken = false;
            for (size_t i = 0; i < place; i++)
                taken |= leaders[i]->family == trial->family;
            if (!taken && (!best || ranks_before(trial, best)))
                best = trial;
        }
        leaders[place] = best ? best : leaders[place > 0 ? place - 1 : 0];
    }
}

/* False if it has been tried. */
static bool add(Tuning *tuning, Trial trial)
{
    for (size_t i = 0; i < tuning->count; i++)
        if (candidate_same(&tuning->trials[i].candidate, &trial.candidate))
            return false;
    tuning->trials[tuning->count++] = trial;
    return true;
}

static bool add_child(Tuning *tuning, const Trial *parent, Candidate candidate, Move move)
{
    return add(tuning, (Trial){candidate, .family = parent->family,
                               .parent = (size_t)(parent - tuning->trials), .move = move});
}

static bool add_moved(Tuning *tuning, const Trial *parent, Move move)
{
    return add_child(tuning, parent, space_move(&tuning->space, &parent->candidate, move), move);
}

static double gain_on_parent(const Tuning *tuning, const Trial *trial)
{
    return score_merit(&tuning->trials[trial->parent].score) - score_merit(&trial->score);
}

/* The scored move of this family that changed the most and is not yet used. Gains come first. */
static Trial *find_lesson(const Tuning *tuning, size_t scored, size_t family)
{
    Trial *gain = NULL, *loss = NULL;
    double most = TELLING_CHANGE, least = -TELLING_CHANGE;
    for (Trial *trial = tuning->trials; trial < tuning->trials + scored; trial++) {
        if (trial->family != family || trial->followed)
            continue;
        double change = gain_on_parent(tuning, trial);
        if (change > most) {
            gain = trial;
            most = change;
        } else if (change < least) {
            loss = trial;
            least = change;
        }
    }
    return gain ? gain : loss;
}

/* Repeats a move that helped, or reverses one that hurt. */
static bool add_learned(Tuning *tuning, size_t scored, const Trial *parent)
{
    for (Trial *lesson; (lesson = find_lesson(tuning, scored, parent->family));) {
        lesson->followed = true;
        Move move = lesson->move;
        bool hurt = gain_on_parent(tuning, lesson) < 0;
        for (size_t i = 0; hurt && i < KNOB_COUNT; i++)
            move.rungs[i] = -move.rungs[i];
        if (add_moved(tuning, parent, move))
            return true;
    }
    return false;
}

static bool add_drawn(Tuning *tuning, const Trial *parent)
{
    for (int draw = 0; draw < MOST_DRAWS; draw++)
        if (add_moved(tuning, parent,
                      space_draw_move(&tuning->space, &parent->candidate, &tuning->random)))
            return true;
    return false;
}

static bool add_wider(Tuning *tuning, const Trial *parent)
{
    Candidate wider = parent->candidate;
    wider.recipe.precision = PRECISION_F64;
    return tuning->space.any_precision && parent->score.one_step < NEARLY_EXACT &&
           add_child(tuning, parent, wider, (Move){0});
}

static void add_reseeded(Tuning *tuning, const Trial *parent)
{
    Candidate other = parent->candidate;
    do
        other.recipe.seed++;
    while (!add_child(tuning, parent, other, (Move){0}));
}

/* Unlike reservoirs found the families, and take at most half of the trials. */
static void propose_starts(Tuning *tuning)
{
    size_t count = min_size(space_start_count(), max_size(tuning->budget / 2, 2));
    for (size_t i = 1; i < count; i++)
        add(tuning, (Trial){space_start(&tuning->space, i), .family = i, .followed = true});
}

/* Three families are improved at first, then two, then one; the last trials go to its seed. */
static void propose_round(Tuning *tuning)
{
    size_t scored = tuning->count, eighths = 8 * scored / tuning->budget;
    size_t families = eighths < 3 ? 3 : eighths < 5 ? 2 : 1;
    const Trial *leaders[3] = {tuning->trials};
    find_leaders(tuning, leaders, families);
    bool reseed = eighths == 7 && score_gain_holds(&leaders[0]->score, &tuning->trials[0].score);
    for (size_t i = 0; i < TRIALS_PER_ROUND && tuning->count < tuning->budget; i++) {
        const Trial *parent = leaders[i % families];
        bool explore = i == TRIALS_PER_ROUND - 1;
        if (reseed ||
            !(add_wider(tuning, parent) || (!explore && add_learned(tuning, scored, parent)) ||
              add_drawn(tuning, parent)))
            add_reseeded(tuning, parent);
    }
}

size_t tuning_propose(Tuning *tuning)
{
    size_t scored = tuning->count;
    if (scored == tuning->budget)
        return 0;
    if (scored == 0)
        add(tuning, (Trial){space_start(&tuning->space, 0), .followed = true});
    else if (scored == 1)
        propose_starts(tuning);
    else
        propose_round(tuning);
    return tuning->count - scored;
}

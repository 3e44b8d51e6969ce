/* The sample, the search on an objective with a known optimum, and the rule for a gain. */
#include <math.h>

#include "check.h"
#include "tune/sample.h"
#include "tune/tuning.h"

#include "reservoir/generate.h"

static Recipe default_recipe(void)
{
    Error error;
    Recipe recipe = recipe_blank();
    CHECK(recipe_settle(&recipe, 1, NULL, &error));
    return recipe;
}

/* Each row's target is its key * 1e6 + its age, so a pair that crosses a cut would show. */
static void check_sample(unsigned keys, unsigned rows_per_key)
{
    Error error;
    Goal goal = {1, NULL, 1, (uint32_t[]){3}, .washout = 10};
    Sample sample;
    SamplePlace key_table[64] = {0};
    sample_plan(&sample, &(Spec){default_recipe(), .input_count = 1}, &goal);
    REQUIRE(sample_allocate(&sample, &error));
    for (unsigned age = 0; age < rows_per_key; age++) {
        for (unsigned key = 0; key < keys; key++) {
            SampleRow *row = sample_offer(&sample, &key_table[key], age);
            if (row) {
                row->stepped = true;
                row->values[1] = key * 1e6 + age;
            }
        }
    }
    sample_finish(&sample);
    size_t fitted = 0, late = 0, total = (size_t)keys * rows_per_key;
    for (size_t i = 0; i < sample.count; i++) {
        double wanted, own = sample_row(&sample, i)->values[1];
        if (!sample_wanted(&sample, i, &wanted))
            continue;
        CHECK(wanted == own + 3 && sample_row(&sample, i - 10)->values[1] == own - 10);
        fitted++;
        late += 2 * fmod(own, 1e6) >= rows_per_key;
    }
    if (total <= sample.capacity)
        CHECK(fitted == total - (size_t)13 * keys);
    CHECK(sample.count <= sample.capacity && (total <= sample.capacity || fitted > 18000));
    CHECK(late > fitted / 3 && late < 2 * fitted / 3);
    sample_free(&sample);
}

static TrialScore level_score(double error)
{
    TrialScore score = {MAX_FOLDS, .overall = error, .one_step = 1, .firm_penalty = 100,
                        .penalty = {PENALTY_PAIR, {1, 100}}};
    for (size_t i = 0; i < MAX_FOLDS; i++)
        score.folds[i] = score.far[i] = error;
    return score;
}

static void check_rule(void)
{
    const TrialScore rival = level_score(0.5), better = level_score(0.35),
                     level = level_score(0.499);
    CHECK(score_gain_holds(&better, &rival) && !score_gain_holds(&level, &rival));

    TrialScore patchy = level_score(0.1);
    patchy.folds[7] = 1;
    CHECK(!score_gain_holds(&patchy, &rival));

    TrialScore drifting = better;
    drifting.far[6] = drifting.far[7] = 5;
    CHECK(!score_gain_holds(&drifting, &rival));

    TrialScore brittle = better;
    brittle.penalty.on[GROUP_UNITS] = 1e-6;
    CHECK(!score_gain_holds(&brittle, &rival));

    TrialScore runaway = level_score(0.01);
    runaway.folds[0] = runaway.overall = INFINITY;
    CHECK(score_gain_holds(&better, &runaway) && !score_gain_holds(&runaway, &rival));
}

/* Least, at 0.01, for a gain of 0.6 and a largest input scale of 0.05. */
static double bowl(const Recipe *recipe)
{
    if (recipe->kind == KIND_WINDOW)
        return 1;
    return 0.01 *
           (1 + 5 * fabs(recipe->gain.low - 0.6) + fabs(log(recipe->input_scale.high / 0.05)));
}

static void check_search(uint64_t seed, size_t budget)
{
    Error error;
    Space space = {default_recipe(), 1, .washout = 50, .closed_loop = true};
    space.defaults.seed = seed;
    Tuning tuning;
    REQUIRE(tuning_open(&tuning, &space, budget, &error));
    for (size_t scored = 0; tuning_propose(&tuning) > 0;) {
        for (; scored < tuning.count; scored++) {
            Recipe recipe = tuning.trials[scored].candidate.recipe;
            CHECK(recipe_settle(&recipe, 1, NULL, &error));
            tuning.trials[scored].score = level_score(bowl(&recipe));
        }
    }
    CHECK(tuning.count == budget);
    CHECK(budget < 100 || tuning_choice(&tuning)->score.overall < 0.016);
    tuning_close(&tuning);
}

int main(void)
{
    check_sample(1, 25000);
    check_sample(1, 900000);
    check_sample(7, 100);
    check_sample(50, 20000);
    check_rule();
    for (size_t budget = 1; budget < 20; budget++)
        check_search(1, budget);
    for (uint64_t seed = 1; seed <= 10; seed++)
        check_search(seed, 128);
    CHECK(penalty_shifted(3e-9, 1) == 3e-8 && penalty_shifted(0.97, -2) == 0.01 &&
          penalty_shifted(260, 0) == 300 && isinf(penalty_shifted(INFINITY, 1)));
    return checks_finish();
}

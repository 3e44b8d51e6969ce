#include "tune/tune_report.h"

#include <inttypes.h>
#include <math.h>

#include "cli/fit_report.h"
#include "cli/model_options.h"
#include "tune/rebuild.h"
#include "tune/verdict.h"

static void list_trials(const Reporter *reporter, const Tuning *tuning)
{
    for (size_t i = 0; i < tuning->count; i++) {
        const Trial *trial = &tuning->trials[i];
        const TrialScore *score = &trial->score;
        Buffer line = {0};
        recipe_add_options(&line, &trial->candidate.recipe);
        if (trial->candidate.noise > 0)
            buffer_printf(&line, " --noise %g", trial->candidate.noise);
        if (score->fold_count > 0) {
            buffer_add_char(&line, ' ');
            penalty_add_text(&line, score->penalty);
        }
        if (!line.failed)
            report_warning(reporter, "trial %zu: NRMSE %.4g, wins %zu:%.*s", i + 1,
                           sqrt(score->overall), score_wins(score, &tuning->trials[0].score),
                           (int)line.length, line.data);
        buffer_free(&line);
    }
}

static void report_search(const Reporter *reporter, const Tuner *tuner)
{
    const Tuning *tuning = &tuner->plain.tuning;
    const TrialScore *defaults = &tuning->trials[0].score, *tuned = &tuner->plain.choice->score;
    if (defaults->fold_count == 0) {
        report_warning(reporter,
                       "kept the defaults: the %zu rows sampled have too few targets or "
                       "classes to compare reservoirs on",
                       tuner->plain.sample.count);
        return;
    }
    report_warning(reporter, "trials: %zu, on %zu of %" PRIu64 " rows", tuning->count,
                   tuner->plain.sample.count, tuner->plain.sample.offered);
    char measure[64] = "held-out NRMSE";
    if (tuner->plain.run_length > 0)
        (void)snprintf(measure, sizeof measure, "held-out NRMSE in free runs of up to %zu rows",
                       tuner->plain.run_length);
    if (tuned == defaults)
        report_warning(reporter,
                       "%s: default %.3g; kept the defaults, as no gain held across the "
                       "folds",
                       measure, sqrt(defaults->overall));
    else
        report_warning(reporter, "%s: default %.3g, tuned %.3g, better on %zu of %zu folds",
                       measure, sqrt(defaults->overall), sqrt(tuned->overall),
                       score_wins(tuned, defaults), tuned->fold_count);
}

static void report_labels(const Reporter *reporter, const Tuner *tuner)
{
    const Sample *sample = &tuner->plain.sample;
    const TrialScore *score = &tuner->plain.choice->score;
    if (sample->mixed_count > 0 && !recipe_pools(&tuner->spec.recipe))
        report_warning(
            reporter, "the label changes within %" PRIu64 " of %" PRIu64 " sequences, so %s",
            sample->mixed_count, sample->labelled_count,
            tuner->request.per_row ? "each row is labelled alone" : "they are not pooled");
    if (recipe_pools(&tuner->spec.recipe) && score->fold_count > 0)
        report_warning(reporter,
                       "whole sequences are pooled; left out in turn, %zu of %" PRIu64
                       " got the right label",
                       score->right_labels, score->rows);
}

static void list_loops(const Reporter *reporter, const LoopSearch *search)
{
    for (const LoopTrial *trial = search->trials; trial < search->trials + search->count; trial++)
        report_warning(reporter, "loop fit: NRMSE %.4g: --memory %u --feedback %u%s",
                       sqrt(trial->overall), trial->recipe.memory, trial->settings.order,
                       trial->settings.integrates ? " --integrate" : "");
}

static void report_final(const Reporter *reporter, const Tuner *tuner)
{
    if (tuner->plain.loops.integrates)
        report_warning(reporter,
                       "the plant integrates, which no reservoir does; chose a few units fitted to "
                       "free runs, with a held-out NRMSE of %.3g on %zu folds",
                       sqrt(tuner->plain.loops.best->overall), tuner->plain.loops.folds);
    else
        report_warning(reporter,
                       "held-out NRMSE in a final on %zu folds: that reservoir %.3g, a few units "
                       "fitted to free runs %.3g; chose the %s",
                       tuner->plain.loops.folds, sqrt(tuner->plain.rival_error),
                       sqrt(tuner->plain.loops.best->overall),
                       tuner->plain.loop_choice ? "latter" : "former");
    Limits found = tuner->plain.loops.limits, asked = tuner->options.goal->limits;
    for (int high = 0; tuner->plain.loop_choice && high < 2; high++)
        if (high ? found.has_max > asked.has_max : found.has_min > asked.has_min)
            report_warning(reporter,
                           "the target saturates at %g, and so will the model; if it can go "
                           "further, say how far with --%s",
                           high ? found.max : found.min, high ? "max" : "min");
}

static void list_designs(const Reporter *reporter, const BandedSearch *search)
{
    for (size_t i = 0; i < search->count; i++) {
        const BandedTrial *trial = &search->trials[i];
        Buffer line = {0};
        outlook_add_options(&line, &trial->design.outlook);
        buffer_printf(&line, " --units %u --taps %u", trial->design.recipe.units,
                      trial->design.recipe.taps);
        if (!line.failed)
            report_warning(reporter, "banded trial %zu: absolute error %.4g of persistence's:%.*s",
                           i + 1, trial->score.absolute, (int)line.length, line.data);
        buffer_free(&line);
    }
}

static void report_findings(const Reporter *reporter, const Tuner *tuner)
{
    const OutlookSettings *found = &tuner->found, *used = &tuner->spec.outlook;
    const BandedSearch *search = &tuner->banded;
    Buffer line = {0};
    buffer_add_text(&line, "found ");
    seasons_add_words(&line, found, tuner->spec.every);
    if (!tuner->plain.choice && memcmp(found->periods, used->periods, sizeof used->periods) != 0) {
        buffer_add_text(&line, "; the forecasts were better with ");
        seasons_add_words(&line, used, tuner->spec.every);
    } else if (tuner->plain.choice && search->suits) {
        buffer_add_text(&line, "; the forecasts were as good without");
    }
    if (found->find_seasons && !line.failed)
        report_warning(reporter, "%.*s", (int)line.length, line.data);
    buffer_free(&line);
    if (used->scale == SCALE_RUNNING && found->scale == SCALE_UNSAID)
        report_warning(reporter,
                       tuner->survey.unlike_keys
                           ? "the keys differ in level or size, so each is scaled by its own"
                           : "the model follows the running level and spread of the data");
    if (!tuner->plain.choice && search->count > 0)
        report_warning(reporter, "trials: %zu, on %" PRIu64 " rows", search->count,
                       search->trials[0].score.rows);
}

static void report_commands(const Reporter *reporter, const Tuner *tuner, const Spec *inputs,
                            Buffer *commands)
{
    const Corpus *corpus = &tuner->options.corpus;
    bool piped = false;
    for (size_t i = 0; i < corpus->count; i++)
        piped |= corpus->texts[i].copied;
    report_warning(reporter, "these commands rebuild the readout%s:",
                   piped ? ", once the piped text is saved under the name that they give it" : "");
    rebuild_add_commands(commands, tuner, inputs);
}

void tune_report(const Reporter *reporter, const Tuner *tuner, const Spec *inputs, bool verbose,
                 Buffer *commands)
{
    if (reporter->quiet)
        return;
    if (verbose) {
        list_designs(reporter, &tuner->banded);
        list_loops(reporter, &tuner->plain.loops);
        list_trials(reporter, &tuner->plain.tuning);
    }
    report_findings(reporter, tuner);
    if (tuner->plain.choice && !tuner->plain.loops.integrates)
        report_search(reporter, tuner);
    if (tuner->plain.goal.classify)
        report_labels(reporter, tuner);
    if (tuner->plain.loops.best)
        report_final(reporter, tuner);
    fit_report(reporter, &tuner->trainer, &tuner->readout);
    if (!tuner->plain.loop_choice)
        verdict_report(reporter, &tuner->spec, &tuner->readout);
    report_commands(reporter, tuner, inputs, commands);
}

#include "score/scores.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"

/* Normal errors give 1.25. */
#define MOST_RMSE_PER_MAE 5

static bool add_classes(Scores *scores, OutputScore *score, const Pair *pair, Error *error)
{
    if (isnan(pair->actual) || isnan(pair->predicted))
        return true;
    if (!score->confusion) {
        double bytes = (double)(++scores->confusion_count * sizeof(Confusion));
        if (memory_allows(scores->aligner.options->max_memory, bytes, "keep fewer predictions",
                          error))
            score->confusion = allocate(1, sizeof(Confusion), error);
        if (!score->confusion)
            return false;
    }
    confusion_add(score->confusion, (size_t)pair->actual, (size_t)pair->predicted);
    return true;
}

static bool list_targets(Scores *scores, Error *error)
{
    TextList *targets = &scores->targets;
    bool ok = true;
    for (size_t i = targets->count; ok && i < scores->aligner.output_count; i++)
        ok = text_list_add(targets, span_of(scores->aligner.outputs[i].target), error);
    return ok && names_index_alike(targets, &scores->targets_alike, error);
}

static bool is_angle(const Scores *scores, size_t output)
{
    const TextList *angles = &scores->choice->angles;
    const char *target = scores->aligner.outputs[output].target;
    for (uint32_t i = NO_ITEM;
         (i = names_next_alike(angles, &scores->angles_alike, span_of(target), i)) != NO_ITEM;)
        if (name_stands_for(angles->items[i], target, &scores->targets))
            return true;
    return false;
}

static bool check_angles(const Scores *scores, Error *error)
{
    for (size_t i = 0; i < scores->choice->angles.count; i++) {
        Span name = span_of(scores->choice->angles.items[i]);
        if (names_next_alike(&scores->targets, &scores->targets_alike, name, NO_ITEM) == NO_ITEM)
            return FAIL(error, "%s: nothing predicts %s; give --angle the name of a target",
                        scores->aligner.records.name, quoted(name).text);
    }
    return true;
}

bool scores_are_broken_down(const Scores *scores)
{
    return scores->aligner.is_table || scores->choice->by != BY_NOTHING ||
           scores->choice->season > 0;
}

static bool take_pair(void *context, size_t output, const Pair *pair, Error *error)
{
    Scores *scores = context;
    if (scores->aligner.outputs[output].kind == PREDICTS_CLASSES)
        return add_classes(scores, &scores->items[output], pair, error);
    OutputScore *score = &scores->items[output];
    if (score->outputs_known < scores->aligner.output_count) {
        if (!list_targets(scores, error))
            return false;
        score->outputs_known = scores->aligner.output_count;
        score->is_angle = is_angle(scores, output);
    }
    Pair scored = score->is_angle ? pair_beside_actual(*pair) : *pair;
    if (fabs(scored.predicted - scored.actual) > score->sums.largest)
        score->worst_line = scores->aligner.records.record.line;
    error_sums_add(&score->sums, &scored);
    return !scores_are_broken_down(scores) ||
           breakdown_add(&scores->breakdown, output, *pair, score->is_angle, error);
}

static void name_outlier(const Scores *scores)
{
    const Aligner *aligner = &scores->aligner;
    for (const OutputScore *score = scores->items; score < scores->items + scores->count; score++) {
        ErrorFigures figures = error_figures(&score->sums);
        if (!(figures.rmse > MOST_RMSE_PER_MAE * figures.mae))
            continue;
        report_warning(aligner->options->text.reporter,
                       "%s:%" PRIu64
                       ": column %s: the error of %.4g is the largest of a few that decide the "
                       "RMSE; if the true value is a glitch, give it to --na",
                       aligner->records.name, score->worst_line, QUOTED(score->prediction->target),
                       figures.max_error);
        return;
    }
}

static void explain_no_target(const Aligner *aligner, size_t output, Error *error)
{
    const Prediction *prediction = &aligner->outputs[output];
    error_set(error, ERROR_DATA,
              "%s: there is no column %s to score %s against; give esn-apply data that holds the "
              "true values",
              aligner->records.name, QUOTED(prediction->target), QUOTED(prediction->name));
}

/* A prediction without its target may be a user's own column, so it stops nothing by itself. */
static bool keep_those_with_targets(Scores *scores, Error *error)
{
    const Aligner *aligner = &scores->aligner;
    bool any_rows = false;
    for (size_t i = 0; i < aligner->output_count; i++) {
        OutputScore score = scores->items[i];
        scores->items[i].confusion = NULL;
        score.prediction = &aligner->outputs[i];
        score.horizon = score.prediction->horizon;
        any_rows |= score.confusion || score.sums.squared.count > 0;
        if (score.prediction->target_seen)
            scores->items[scores->count++] = score;
    }
    for (size_t i = 0; i < aligner->output_count; i++) {
        if (aligner->outputs[i].target_seen)
            continue;
        explain_no_target(aligner, i, error);
        if (scores->count == 0)
            return false;
        report_warning(aligner->options->text.reporter, "%s", error->text);
    }
    if (!any_rows && aligner->is_table)
        return FAIL(error,
                    "%s: no forecast has its true value; make a back-test with esn-forecast --from",
                    aligner->records.name);
    return any_rows ||
           FAIL(error,
                "%s: no row has both a prediction and a true value; give esn-apply the true "
                "values, in sequences longer than the washout and the horizon together",
                aligner->records.name);
}

/* Puts the breakdown's groups in place of the scores of numbers. */
static bool take_groups(Scores *scores, Error *error)
{
    size_t group_count, count = 0;
    const Group *groups = breakdown_finish(&scores->breakdown, &group_count);
    OutputScore *items = allocate(group_count + scores->count, sizeof *items, error);
    if (!items)
        return false;
    for (const Group *group = groups; group < groups + group_count; group++) {
        const Prediction *prediction = &scores->aligner.outputs[group->output];
        if (prediction->target_seen && prediction->kind != PREDICTS_CLASSES)
            items[count++] =
                (OutputScore){prediction, group->horizon, group->key, .sums = group->sums};
    }
    for (size_t i = 0; i < scores->count; i++)
        if (scores->items[i].confusion)
            items[count++] = scores->items[i];
    free(scores->items);
    scores->items = items;
    scores->count = count;
    return true;
}

static void tell_what_naive_lacked(const Scores *scores)
{
    uint64_t pairs = 0, with_naive = 0, scaled = 0;
    for (size_t i = 0; i < scores->count; i++) {
        pairs += scores->items[i].sums.absolute.count;
        with_naive += scores->items[i].sums.naive.count;
        scaled += scores->items[i].sums.scaled.count;
    }
    const Reporter *reporter = scores->aligner.options->text.reporter;
    if (with_naive < pairs)
        report_warning(
            reporter,
            "the comparison with seasonal naive leaves out %" PRIu64 " of %" PRIu64
            " pairs, whose true value in the season before the origin is not in the text",
            pairs - with_naive, pairs);
    if (scaled < pairs)
        report_warning(reporter,
                       "MASE leaves out %" PRIu64 " of %" PRIu64
                       " pairs, whose series shows no change over a season",
                       pairs - scaled, pairs);
}

bool scores_read(Scores *scores, Input *input, const AlignOptions *options,
                 const ScoreOptions *choice, Error *error)
{
    Aligner *aligner = &scores->aligner;
    *scores = (Scores){.choice = choice,
                       .items = allocate(MAX_OUTPUTS, sizeof(OutputScore), error),
                       .breakdown = {aligner, choice->by, .season = choice->season}};
    PairSink sink = {.take = take_pair, .context = scores, .memory_bytes = sizeof(Confusion)};
    if (!scores->items || !names_index_alike(&choice->angles, &scores->angles_alike, error) ||
        !aligner_open(aligner, input, options, sink, error))
        return false;
    if (choice->by == BY_KEY && aligner->keys.count == 0)
        return FAIL_USAGE(error, "--by key needs keys; name their columns with --key");
    bool ok = aligner_run(aligner, error) && list_targets(scores, error) &&
              check_angles(scores, error) && keep_those_with_targets(scores, error);
    if (ok)
        name_outlier(scores);
    ok = ok && (!scores_are_broken_down(scores) || take_groups(scores, error));
    if (ok && choice->season > 0)
        tell_what_naive_lacked(scores);
    return ok;
}

void scores_free(Scores *scores)
{
    for (size_t i = 0; i < (scores->count ? scores->count : scores->aligner.output_count); i++)
        free(scores->items[i].confusion);
    breakdown_free(&scores->breakdown);
    text_list_free(&scores->targets);
    hash_index_free(&scores->targets_alike);
    hash_index_free(&scores->angles_alike);
    free(scores->items);
    aligner_close(&scores->aligner);
}

#include "score/scores.h"

#include <math.h>

#include "base/memory.h"
#include "reservoir/plain_angle.h"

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

static bool is_angle(const Scores *scores, size_t output)
{
    bool angle = false;
    for (size_t i = 0; i < scores->angles->count; i++)
        angle |= names_alike(span_of(scores->angles->items[i]),
                             span_of(scores->aligner.outputs[output].target));
    return angle;
}

/* Moves what was said by whole turns, to lie beside the true value. */
static Pair beside_actual(Pair pair)
{
    double turns = pair.actual + angle_nearest(pair.predicted - pair.actual) - pair.predicted;
    return (Pair){pair.actual,
                  pair.predicted + turns,
                  pair.low + turns,
                  pair.high + turns,
                  pair.actual + angle_nearest(pair.persisted - pair.actual),
                  pair.alarm};
}

static bool check_angles(const Scores *scores, Error *error)
{
    for (size_t i = 0; i < scores->angles->count; i++) {
        Span name = span_of(scores->angles->items[i]);
        bool found = false;
        for (size_t output = 0; output < scores->aligner.output_count; output++)
            found |= names_alike(name, span_of(scores->aligner.outputs[output].target));
        if (!found)
            return FAIL(error, "%s: nothing predicts %s; give --angle the name of a target",
                        scores->aligner.records.name, quoted(name).text);
    }
    return true;
}

static bool take_pair(void *context, size_t output, const Pair *pair, Error *error)
{
    Scores *scores = context;
    if (scores->aligner.outputs[output].kind == PREDICTS_CLASSES)
        return add_classes(scores, &scores->items[output], pair, error);
    Pair scored = is_angle(scores, output) ? beside_actual(*pair) : *pair;
    error_sums_add(&scores->items[output].sums, &scored);
    return true;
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
    return any_rows ||
           FAIL(error,
                "%s: no row has both a prediction and a true value; give esn-apply the true "
                "values, in sequences longer than the washout and the horizon together",
                aligner->records.name);
}

bool scores_read(Scores *scores, Input *input, const AlignOptions *options, const TextList *angles,
                 Error *error)
{
    *scores =
        (Scores){.angles = angles, .items = allocate(MAX_OUTPUTS, sizeof(OutputScore), error)};
    PairSink sink = {.take = take_pair, .context = scores, .memory_bytes = sizeof(Confusion)};
    return scores->items && aligner_open(&scores->aligner, input, options, sink, error) &&
           aligner_run(&scores->aligner, error) && check_angles(scores, error) &&
           keep_those_with_targets(scores, error);
}

void scores_free(Scores *scores)
{
    for (size_t i = 0; i < scores->aligner.output_count; i++)
        free(scores->items[i].confusion);
    free(scores->items);
    aligner_close(&scores->aligner);
}

#include "compare/contest.h"
#include "reservoir/spec.h"
#include "score/align_options.h"
#include "score/score_report.h"

static const About about = {
    .name = "esn-score",
    .usage = "[--json] [--by horizon|key] [--season N] [--key COLS] [--na TEXT]... [FILE]",
    .summary = "Compare the predictions of esn-apply or esn-forecast with the true values.",
    .example = "esn-signal tanks > train.csv\n"
               "esn-gen --inputs u --calibrate train.csv > tanks.spec\n"
               "esn-run tanks.spec train.csv | esn-fit --target y > tanks.readout\n"
               "esn-signal tanks --seed 2 | esn-apply tanks.readout | esn-score\n",
    .most_operands = 3,
};

static bool score(Tool *tool, const AlignOptions *options, const ScoreOptions *choice, bool json)
{
    Error *error = &tool->error;
    if (tool->operand_count > 1 || tool_was_given(tool, "last"))
        return FAIL_USAGE(error, "too many files, or --last; only --compare takes those");
    Input input = {0};
    Scores scores = {0};
    bool ok = tool_open_output(tool, OUTPUT_TEXT) &&
              input_open(&input, tool_operand(tool, 0), error) &&
              scores_read(&scores, &input, options, choice, error);
    if (ok && json)
        scores_add_json(&tool->output.buffer, &scores);
    else if (ok)
        ok = scores_add_tables(&tool->output.buffer, &scores, error);
    scores_free(&scores);
    input_close(&input);
    return ok;
}

static bool compare(Tool *tool, const AlignOptions *options, unsigned last, bool json)
{
    Error *error = &tool->error;
    const char *const unused[] = {"angle", "by", "season", "na", NULL};
    for (const char *const *name = unused; *name; name++)
        if (tool_was_given(tool, *name))
            return FAIL_USAGE(error, "--compare takes no --%s; leave it out", *name);
    if (tool->operand_count < 2)
        return FAIL_USAGE(error, "--compare takes the old readout, the new one, and the rows");
    const ContestOptions contest = {{tool->operands[0], tool->operands[1]},
                                    tool_operand(tool, 2),
                                    last,
                                    &options->text,
                                    &options->keys,
                                    tool->max_memory,
                                    options->per_row};
    Verdict verdict;
    if (!tool_open_output(tool, OUTPUT_TEXT) || !contest_run(&contest, &verdict, error))
        return false;
    verdict_add(&tool->output.buffer, &verdict, json);
    return verdict_is_for_new(&verdict) ||
           (output_commit(&tool->output, error) &&
            FAIL(error, "%s is no better than %s", tool->operands[1], tool->operands[0]));
}

int main(int argc, char **argv)
{
    bool json = false, comparing = false;
    unsigned last = 0;
    ScoreOptions choice = {.by = BY_NOTHING};
    AlignOptions options = {0};
    const Option own[] = {
        {"json", 0, NULL, "print JSON instead of a table", AS_FLAG(&json)},
        {"angle", 0, "COLS", "targets in degrees, whose errors go the short way round",
         AS_COLUMNS(&choice.angles)},
        {"by", 0, "WHAT", "score each horizon, or each key, by itself",
         AS_CHOICE(&choice.by, grouping_names)},
        {"season", 0, "N", "compare with the value N rows before, and add MASE",
         AS_COUNT(&choice.season, 1, MAX_PERIOD)},
        {"per-row", 0, NULL, "count each row's label, and not each sequence's last",
         AS_FLAG(&options.per_row)},
        {"compare", 0, NULL, "of two readouts, OLD NEW [FILE], fail unless the new one is better",
         AS_FLAG(&comparing)},
        {"last", 0, "N", "compare on the last N rows; those before only warm up",
         AS_COUNT(&last, 1, INT_MAX)},
        {0},
    };
    Tool tool;
    tool_init(&tool, &about);
    tool_add_options(&tool, own);
    align_options_parse(&tool, &options, argc, argv);
    bool ok =
        comparing ? compare(&tool, &options, last, json) : score(&tool, &options, &choice, json);
    align_options_free(&options);
    text_list_free(&choice.angles);
    return tool_finish(&tool, ok);
}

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
    .most_operands = 1,
};

static bool score(Tool *tool, const AlignOptions *options, const ScoreOptions *choice, bool json)
{
    Error *error = &tool->error;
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

int main(int argc, char **argv)
{
    bool json = false;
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
        {0},
    };
    Tool tool;
    tool_init(&tool, &about);
    tool_add_options(&tool, own);
    align_options_parse(&tool, &options, argc, argv);
    bool ok = score(&tool, &options, &choice, json);
    align_options_free(&options);
    text_list_free(&choice.angles);
    return tool_finish(&tool, ok);
}

#include <unistd.h>

#include "cli/fit_report.h"
#include "cli/model_options.h"
#include "cli/text_options.h"
#include "format/readout_file.h"
#include "format/spec_file.h"

static const About about = {
    .name = "esn-fit",
    .usage = "--target COLS [--horizon LIST] [OPTION...] [FILE...]",
    .summary = "Fit a readout to states from esn-run, or to sums of them, in one pass.",
    .example = "esn-signal tanks > train.csv\n"
               "esn-gen --inputs u,y --calibrate train.csv > tanks.spec\n"
               "esn-run tanks.spec train.csv | esn-fit --target y --horizon 10 > tanks.readout\n",
    .most_operands = ANY_NUMBER,
    .writes = FILE_READOUT,
};

static bool read_all(Tool *tool, Trainer *trainer)
{
    if (tool->operand_count == 0 && isatty(STDIN_FILENO))
        return FAIL_USAGE(&tool->error,
                          "there is no input; pipe esn-run into esn-fit, or name files");
    bool ok = true;
    for (size_t i = 0; ok && (i == 0 || i < tool->operand_count); i++) {
        Input input;
        ok = input_open(&input, tool_operand(tool, i), &tool->error) &&
             trainer_read(trainer, &input, &tool->error);
        input_close(&input);
    }
    return ok;
}

static bool fit(Tool *tool, const TrainerOptions *options, const BandPenalties *penalties,
                bool as_sums)
{
    Error *error = &tool->error;
    Trainer trainer;
    Readout readout = {0};
    trainer_init(&trainer, options);
    bool ok = read_all(tool, &trainer);
    if (as_sums)
        ok = ok && trainer_write_sums(&trainer, &tool->output, error);
    else
        ok = ok && trainer_solve(&trainer, penalties, &readout, error) &&
             readout_write(&tool->output, options->spec, &readout, error);
    if (ok)
        fit_report(&tool->reporter, &trainer, as_sums ? NULL : &readout);
    readout_free(&readout);
    trainer_close(&trainer);
    return ok;
}

int main(int argc, char **argv)
{
    Tool tool;
    Spec spec = {0};
    GoalRequest goal = {0};
    TextOptions text = {0};
    KeyOptions keys = {0};
    TrainerOptions training = {&spec, &goal, &text, .keys = &keys};
    BandPenalties penalties = {0};
    const char *spec_path = NULL;
    bool as_sums = false;
    const Option options[] = {
        {"sums", 0, NULL, "write the sums, to be merged and solved later", AS_FLAG(&as_sums),
         .writes = FILE_SUMS},
        {"spec", 0, "SPEC", "the spec of text frames, or the one to drive with plain text",
         AS_TEXT(&spec_path)},
        {0},
    };
    tool_init(&tool, &about);
    goal_options_add(&tool, &goal);
    penalty_options_add(&tool, &penalties);
    tool_add_options(&tool, options);
    threads_option_add(&tool, &training.threads);
    key_options_add(&tool, &keys);
    text_options_add(&tool, &text);
    tool_parse(&tool, argc, argv);

    training.folding = penalties.at[0].mode == PENALTY_RIDGE ? FOLDS_ONE : FOLDS_MANY;
    training.max_memory = tool.max_memory;
    bool ok = goal_request_check(&goal, &tool.error) && tool_open_output(&tool, OUTPUT_BINARY) &&
              (!spec_path || model_load(&spec, NULL, spec_path, tool.max_memory, &tool.error)) &&
              fit(&tool, &training, &penalties, as_sums);
    spec_free(&spec);
    text_list_free(&goal.targets);
    column_free(&keys.column);
    return tool_finish(&tool, ok);
}

#include <stdio.h>
#include <unistd.h>

#include "cli/like.h"
#include "cli/text_options.h"
#include "format/readout_file.h"
#include "tune/tune_report.h"

enum { DEFAULT_TRIALS = 64, MOST_TRIALS = 10000 };

static const About about = {
    .name = "esn-tune",
    .usage = "[--inputs COLS] --target COLS [--horizon LIST] [OPTION...] [FILE...]",
    .summary = "Search for the model that suits the data, and write a finished readout.",
    .example = "esn-signal load > train.csv\n"
               "esn-tune --time time --target power --horizon 1-24 train.csv > load.readout\n",
    .most_operands = ANY_NUMBER,
    .writes = FILE_READOUT,
};

static bool tune(Tool *tool, const TunerOptions *options, bool verbose)
{
    Error *error = &tool->error;
    Spec typed = {0};
    Tuner tuner = {.options = *options};
    bool ok = spec_copy_inputs(&typed, options->inputs, error) && tuner_search(&tuner, error) &&
              tuner_fit(&tuner, error) &&
              readout_write(&tool->output, &tuner.spec, &tuner.readout, error);
    Buffer commands = {0};
    if (ok)
        tune_report(&tool->reporter, &tuner, &typed, verbose, &commands);
    if (commands.length > 0 && !commands.failed)
        (void)fwrite(commands.data, 1, commands.length, stderr);
    buffer_free(&commands);
    tuner_close(&tuner);
    spec_free(&typed);
    return ok;
}

static bool tune_on_files(Tool *tool, TunerOptions options, bool verbose)
{
    bool ok = corpus_open(&options.corpus, tool) && tune(tool, &options, verbose);
    corpus_close(&options.corpus);
    return ok;
}

static bool check_usage(const Tool *tool, const TunerOptions *options, Error *error)
{
    if (options->goal->targets.count == 0)
        return FAIL_USAGE(error, "--target is missing; name the columns to predict");
    if (options->run_length > 0 && !options->simulate)
        return FAIL_USAGE(error, "--run-length is the length of a free run; give --simulate too");
    const Spec *spec = options->inputs;
    if (options->simulate && (spec_looks_ahead(spec) || spec->outlook.find_seasons ||
                              spec->outlook.asked_count > 0 || options->goal->loss != LOSS_SQUARED))
        return FAIL_USAGE(error, "--simulate tunes only plain readouts; leave out --season, "
                                 "--known, --scale, --mixers and --loss");
    if (tool->operand_count == 0 && isatty(STDIN_FILENO))
        return FAIL_USAGE(error, "there is no input; name files, or pipe text in");
    return goal_request_check(options->goal, error);
}

int main(int argc, char **argv)
{
    Tool tool;
    Spec spec = {.every = EVERY_IF_REGULAR, .outlook.scale = SCALE_UNSAID};
    InputNames inputs = {0};
    GoalRequest goal = {0};
    TextOptions text = {0};
    KeyOptions keys = {0};
    TunerOptions tuning = {&spec, .goal = &goal, .corpus = {.options = &text, .keys = &keys},
                           .trials = DEFAULT_TRIALS};
    bool verbose = false;
    Like like = {0};
    const Option options[] = {
        {"trials", 0, "N", "the most models to try in one search (64)",
         AS_COUNT(&tuning.trials, 1, MOST_TRIALS)},
        {"simulate", 0, NULL, "judge them by their error in a closed loop",
         AS_FLAG(&tuning.simulate)},
        {"run-length", 0, "N", "rows in each free run (100, or 1000 with a driving input)",
         AS_COUNT(&tuning.run_length, 1, INT_MAX)},
        {"verbose", 'v', NULL, "list every trial", AS_FLAG(&verbose)},
        {0},
    };
    tool_init(&tool, &about);
    input_options_add(&tool, &inputs, &spec);
    goal_options_add(&tool, &goal);
    like_option_add(&tool, &like);
    tool_add_options(&tool, options);
    recipe_options_add(&tool, &tuning.recipe, false);
    tuning.recipe.precision = (Precision)UNSET;
    threads_option_add(&tool, &tuning.threads);
    key_options_add(&tool, &keys);
    text_options_add(&tool, &text);
    tool_parse(&tool, argc, argv);

    tuning.max_memory = tool.max_memory;
    bool ok = like_open(&like, &tool, false, &goal, &keys) &&
              like_take_inputs(&like, &tool, &inputs, &spec, &tuning.recipe);
    tuning.simulate |= like.readout.for_closed_loop && !like.readout.bands;
    like_close(&like);
    bool own_past = inputs.all.count == 0 && goal_request_is_ahead(&goal) && !goal.classify;
    ok = ok && (!own_past || text_list_add_all(&inputs.all, &goal.targets, &tool.error)) &&
         input_options_finish(&inputs, &spec, &tool.error) &&
         check_usage(&tool, &tuning, &tool.error) && tool_open_output(&tool, OUTPUT_BINARY) &&
         tune_on_files(&tool, tuning, verbose);
    spec_free(&spec);
    text_list_free(&goal.targets);
    column_free(&keys.column);
    return tool_finish(&tool, ok);
}

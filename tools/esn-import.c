#include "cli/model_options.h"
#include "cli/text_options.h"
#include "format/readout_file.h"
#include "format/spec_file.h"
#include "import/import_readout.h"
#include "import/import_spec.h"

static const About about = {
    .name = "esn-import",
    .usage = "--inputs COLS [--target COLS] [--horizon LIST] [OPTION...] DIR",
    .summary = "Make a readout, or a spec, from matrices that were trained or drawn elsewhere.",
    .example = "mkdir -p model && esn-gen --inputs u --units 20 > small.spec\n"
               "for m in W1 W2 b leak; do esn-info --dump $m small.spec > model/$m.csv; done\n"
               "esn-import --inputs u model > again.spec\n",
    .fewest_operands = 1,
    .most_operands = 1,
    .operands_are_names = true,
};

/* The rest of those that esn-gen and esn-fit share are about drawing and fitting. */
static void add_shared_options(Tool *tool, InputNames *inputs, Spec *spec, GoalRequest *goal)
{
    static const char *const wanted[] = {"inputs",  "na",      "missing", "target",
                                         "horizon", "washout", "min",     "max"};
    Tool all = {0};
    input_options_add(&all, inputs, spec);
    goal_options_add(&all, goal);
    for (size_t i = 0; i < all.usage.option_count; i++)
        for (size_t j = 0; j < COUNT_OF(wanted); j++)
            if (strcmp(all.usage.options[i].name, wanted[j]) == 0)
                tool_add_options(tool, (Option[]){all.usage.options[i], {0}});
}

static bool write_spec(Tool *tool, const MatrixFile *wout, const TrainerOptions *options)
{
    static const char *const of_readouts[] = {"target", "horizon", "min", "max", "measure"};
    for (size_t i = 0; i < COUNT_OF(of_readouts); i++)
        if (tool_was_given(tool, of_readouts[i]))
            return FAIL(
                &tool->error,
                "%s: is missing, so there is no readout for --%s; write that file, or leave "
                "the option out to get a spec",
                wout->path.data, of_readouts[i]);
    return spec_write(&tool->output, options->spec, &tool->error);
}

int main(int argc, char **argv)
{
    Tool tool;
    Spec spec = {recipe_blank(), .input_count = 0};
    InputNames inputs = {0};
    GoalRequest goal = {0};
    TextOptions text = {0};
    KeyOptions keys = {0};
    TextList samples = {0};
    Recipe *recipe = &spec.recipe;
    recipe->precision = PRECISION_F64;
    const Option options[] = {
        {"precision", 0, "TYPE", "of weights and states (f64)",
         AS_CHOICE(&recipe->precision, precision_names)},
        {"activation", 0, "NAME", "of the units (tanh)",
         AS_CHOICE(&recipe->activation, activation_names)},
        {"layers", 0, "N", "that the units are shared among, joined by W3.csv (1)",
         AS_COUNT(&recipe->layers, 1, MAX_LAYERS)},
        {"taps", 0, "N", "past values of each input to keep (as Wout.csv has, or 0)",
         AS_COUNT(&recipe->taps, 0, MAX_FEATURES)},
        {"measure", 0, "FILE", "record the errors on this data, for intervals; may be repeated",
         AS_REPEATED(&samples)},
        {0},
    };
    tool_init(&tool, &about);
    add_shared_options(&tool, &inputs, &spec, &goal);
    tool_add_options(&tool, options);
    key_options_add(&tool, &keys);
    text_options_add(&tool, &text);
    tool_parse(&tool, argc, argv);

    Error *error = &tool.error;
    const char *folder = tool_operand(&tool, 0);
    TrainerOptions measuring = {
        &spec, &goal, &text, &keys, FOLDS_ONE, 1, .max_memory = tool.max_memory};
    MatrixFile wout = {0};
    Readout readout = {0};
    bool ok = input_options_finish(&inputs, &spec, error) &&
              (samples.count > 0 || !keys.column.name ||
               FAIL_USAGE(error, "--key tells apart the rows of --measure; give that too, or give "
                                 "--key to esn-apply instead")) &&
              goal_request_in_rows(&goal, &spec, error) && tool_open_output(&tool, OUTPUT_BINARY) &&
              matrix_file_read(&wout, folder, "Wout", false, tool.max_memory, error) &&
              import_spec(&spec, folder, &wout, tool.max_memory, error);
    if (goal.washout != UNSET)
        spec.washout = goal.washout;
    ok = ok && (wout.rows == 0 ? write_spec(&tool, &wout, &measuring)
                               : import_readout(&readout, &wout, &measuring, &samples, error) &&
                                     readout_write(&tool.output, &spec, &readout, error));
    readout_free(&readout);
    matrix_file_free(&wout);
    spec_free(&spec);
    text_list_free(&samples);
    text_list_free(&goal.targets);
    column_free(&keys.column);
    return tool_finish(&tool, ok);
}

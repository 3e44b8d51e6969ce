#include "cli/text_options.h"
#include "flow/frame_source.h"
#include "info/describe.h"
#include "info/describe_text.h"
#include "info/dump.h"
#include "info/importance.h"

static const About about = {
    .name = "esn-info",
    .usage = "[--json] [--importance | --dump MATRIX] [OPTION...] FILE",
    .summary = "Check and describe a file of esn, or say how a text is read.",
    .example = "esn-gen --inputs u --units 50 > small.spec\n"
               "esn-info small.spec\n"
               "esn-info --dump W2 small.spec | head -n 3\n",
    .fewest_operands = 1,
    .most_operands = 1,
};

/* A script that checks a model with esn-info must not pass an error message saved in its place. */
static bool describe_rows(Tool *tool, const Records *records, bool json)
{
    bool has_data = false;
    return describe_text(&tool->output.buffer, records, json, &has_data, &tool->error) &&
           (has_data || (output_commit(&tool->output, &tool->error) &&
                         FAIL(&tool->error,
                              "%s: is not one of esn's files, and has no first row with a number "
                              "or a time; if it is data, check --header and --separator",
                              records->name)));
}

int main(int argc, char **argv)
{
    Tool tool;
    bool json = false, importance = false;
    unsigned matrix = UNSET;
    TextOptions text = {0};
    TextList inputs = {0}, markers = {0};
    const Option options[] = {
        {"json", 0, NULL, "write one JSON object", AS_FLAG(&json)},
        {"importance", 0, NULL, "rank what a readout's predictions lean on", AS_FLAG(&importance)},
        {"dump", 0, "MATRIX", "write a matrix as CSV", AS_CHOICE(&matrix, matrix_names)},
        {"inputs", 'i', "COLS", "the columns that you will ask a text for", AS_COLUMNS(&inputs)},
        {"na", 0, "TEXT", "one more marker of a missing value; may be repeated",
         AS_REPEATED(&markers)},
        {0},
    };
    tool_init(&tool, &about);
    tool_add_options(&tool, options);
    text_options_add(&tool, &text);
    tool_parse(&tool, argc, argv);

    Error *error = &tool.error;
    Input input = {0};
    AnyFile file = {0};
    Records records = {0};
    bool is_text = false;
    bool ok =
        (!(json || importance) || matrix == UNSET ||
         FAIL_USAGE(error, "--dump writes CSV; drop it or %s", json ? "--json" : "--importance")) &&
        tool_open_output(&tool, OUTPUT_TEXT) && input_open(&input, tool.operands[0], error) &&
        (matrix != UNSET || importance || text_ahead(&input, &is_text, error)) &&
        (is_text ? expect_plain_text(&input, error) &&
                       records_open(&records, &input, &text, &inputs, &markers, error)
                 : any_file_read(&file, &input, tool.max_memory, error));
    if (ok && is_text)
        ok = describe_rows(&tool, &records, json);
    else if (ok && importance)
        ok = describe_importance(&tool.output.buffer, &file, json, error);
    else if (ok && matrix == UNSET)
        describe_file(&tool.output.buffer, &file, json);
    else if (ok)
        ok = dump_matrix(&tool.output, &file, matrix_names[matrix], error);
    records_close(&records);
    text_list_free(&inputs);
    text_list_free(&markers);
    any_file_free(&file);
    input_close(&input);
    return tool_finish(&tool, ok);
}

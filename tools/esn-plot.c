#include <math.h>

#include "cli/signals.h"
#include "cli/time_options.h"
#include "plot/chart.h"
#include "plot/gnuplot.h"
#include "score/align_options.h"
#include "text/number.h"

static const About about = {
    .name = "esn-plot",
    .usage = "[--history FILE] [--target COLS] [--horizon N] [--key COLS] [--only KEY] [--last N] "
             "[-o FILE] [FILE]",
    .summary = "Draw what esn-apply or esn-forecast predicted, or what esn-watch found.",
    .example = "esn-signal tanks > train.csv\n"
               "esn-gen --inputs u --calibrate train.csv > tanks.spec\n"
               "esn-run tanks.spec train.csv | esn-fit --target y > tanks.readout\n"
               "esn-signal tanks --seed 2 | esn-apply tanks.readout | esn-plot --last 60\n"
               "esn-apply --interval 0.9 tanks.readout train.csv | esn-plot -o tanks.png\n",
    .most_operands = 1,
};

static bool option_size(const Option *option, const char *text, Error *error)
{
    Span rest = span_of(text);
    Span first;
    uint64_t width;
    uint64_t height;
    if (!split_next(&rest, 'x', &first) || !number_parse_integer(first, &width) ||
        !number_parse_integer(rest, &height) || width == 0 || (width | height) > UINT32_MAX)
        return FAIL_USAGE(error, "%s will not do; give a size such as 1200x400", QUOTED(text));
    *(ChartSize *)option->target.other = (ChartSize){(unsigned)width, (unsigned)height};
    return true;
}

static bool wait_unless_stopped(void *context, int fd, bool may_block, Error *error)
{
    (void)context;
    while (!signals_want_stop())
        if (!may_block || signals_wait_for(fd, INFINITY))
            return true;
    error_set(error, ERROR_INTERRUPTED, "stopped before the first row; there is nothing to draw");
    return false;
}

static bool plot(Tool *tool, const AlignOptions *options, const SelectOptions *choice, Chart *chart)
{
    Error *error = &tool->error;
    if (choice->history && strcmp(choice->history, "-") == 0 &&
        strcmp(tool_operand(tool, 0), "-") == 0)
        return FAIL_USAGE(
            error, "stdin cannot give both the forecast and the history; name a file for one");
    if (choice->from > choice->to)
        return FAIL_USAGE(error, "--to is before --from; give the first row and then the last");
    Input input = {0};
    Selection selection = {0};
    bool ok = chart_settle(chart, tool->output_path, error) &&
              tool_open_output(tool, chart->type == CHART_PNG ? OUTPUT_BINARY : OUTPUT_TEXT) &&
              gnuplot_check(error) && input_open(&input, tool_operand(tool, 0), error) &&
              signals_catch(false, error);
    input.hook.call = wait_unless_stopped;
    ok = ok && selection_read(&selection, &input, options, choice, error);
    chart_suit_terminal(chart, tool->output.fd); /* only now, as the window may have changed */
    ok = ok && chart_draw(chart, &selection, &tool->output.buffer, error);
    selection_free(&selection);
    input_close(&input);
    return ok;
}

int main(int argc, char **argv)
{
    AlignOptions options = {.one_key = true};
    SelectOptions choice = {.horizon = ANY_HORIZON, .from = 1, .to = UINT64_MAX};
    Chart chart = {.type = CHART_UNSAID};
    const Option own[] = {
        {"history", 0, "FILE", "draw the end of this text before a forecast",
         AS_TEXT(&choice.history)},
        {"target", 't', "COLS", "draw these targets only", AS_COLUMNS(&choice.targets)},
        {"horizon", 0, "N", "draw this horizon only", AS_COUNT(&choice.horizon, 0, MAX_HORIZON)},
        {"only", 0, "KEY", "the key to draw (the first)", AS_TEXT(&options.only_key)},
        {"from", 0, "ROW", "the first row to draw, counted from 1", AS_U64(&choice.from)},
        {"to", 0, "ROW", "the last row to draw", AS_U64(&choice.to)},
        {"last", 'n', "N", "draw the last N rows only", AS_COUNT(&choice.last, 1, MAX_LAST_ROWS)},
        {"type", 0, "TYPE", "text, svg or png (by the extension of -o, else text)",
         AS_CHOICE(&chart.type, chart_type_names)},
        {"size", 0, "WxH", "in characters for text, else in pixels",
         AS_CUSTOM(option_size, &chart.size)},
        {"title", 0, "TEXT", "put this before the heading", AS_TEXT(&chart.title)},
        {0},
    };
    Tool tool;
    tool_init(&tool, &about);
    tool_add_options(&tool, own);
    time_options_add(&tool, &choice.time);
    align_options_parse(&tool, &options, argc, argv);
    options.zone = choice.time.zone;
    bool ok =
        time_options_check(&choice.time, &tool.error) && plot(&tool, &options, &choice, &chart);
    align_options_free(&options);
    text_list_free(&choice.targets);
    time_column_free(&choice.time);
    return tool_finish(&tool, ok);
}

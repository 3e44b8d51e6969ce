#include "cli/tool.h"
#include "signal/signal.h"
#include "text/number.h"
#include "text/times_write.h"

enum { DEFAULT_ROWS = 3000 };

static const About about = {
    .name = "esn-signal",
    .usage = "NAME [--rows N] [--seed N] [OPTION...]",
    .summary = "Write CSV: narma10, mackey-glass, lorenz, tanks, drift, load or uniform.",
    .example = "esn-signal tanks --rows 5\n",
    .fewest_operands = 1,
    .most_operands = 1,
    .operands_are_names = true,
};

static bool write_rows(Signal *signal, uint64_t rows, Output *output, Error *error)
{
    size_t columns = signal->kind->column_count;
    buffer_printf(&output->buffer, "%s\n", signal->kind->header);
    for (; rows > 0; rows--) {
        double row[MAX_SIGNAL_COLUMNS];
        signal_next(signal, row);
        for (size_t i = 0; i < columns; i++) {
            if (i == 0 && signal->kind->timed)
                time_add_plain(&output->buffer, (int64_t)row[i] * MICROS_PER_SECOND);
            else
                number_add_double(&output->buffer, row[i]);
            buffer_add_char(&output->buffer, i + 1 < columns ? ',' : '\n');
        }
        if (!output_spill(output, error))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    Tool tool;
    uint64_t rows = DEFAULT_ROWS;
    uint64_t seed = 1;
    const Option options[] = {
        {"rows", 'n', "N", "rows to write (3000)", AS_U64(&rows)},
        {"seed", 's', "N", "seed of the input, the noise and the start (1)", AS_U64(&seed)},
        {0},
    };
    tool_init(&tool, &about);
    tool_add_options(&tool, options);
    tool_parse(&tool, argc, argv);

    Signal signal;
    bool ok = signal_start(&signal, tool.operands[0], seed, &tool.error) &&
              tool_open_output(&tool, OUTPUT_TEXT) &&
              write_rows(&signal, rows, &tool.output, &tool.error);
    return tool_finish(&tool, ok);
}

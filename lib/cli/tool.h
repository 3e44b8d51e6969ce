/*
 * What every program shares: options, messages, the output and the exit status. A main goes
 *
 *     tool_init, tool_add_options..., tool_parse, the work, return tool_finish.
 */
#ifndef ESN_CLI_TOOL_H
#define ESN_CLI_TOOL_H

#include "base/output.h"
#include "cli/help.h"
#include "detect/reader.h"

typedef struct {
    Usage usage;
    char **operands;
    size_t operand_count;

    const char *output_path;
    uint64_t max_memory; /* 0 is no limit */
    bool quiet;
    unsigned log_style;
    const ReaderOptions *reader; /* if the tool reads text */

    Output output;
    Reporter reporter; /* shows progress only when stderr is a terminal */
    Error error;       /* what tool_finish prints */
    double progress_due;
    bool progress_showing;
} Tool;

void tool_init(Tool *tool, const About *about);
/* `options` ends with {0}, and is copied. */
void tool_add_options(Tool *tool, const Option *options);
/* Exits after --help, --version, --completion or a usage error. */
void tool_parse(Tool *tool, int argc, char **argv);

/* Was the option of this long name on the command line? */
bool tool_was_given(const Tool *tool, const char *name);
/* An operand, or "-" where there is none. */
const char *tool_operand(const Tool *tool, size_t index);

typedef enum { OUTPUT_TEXT, OUTPUT_BINARY } OutputKind;

/* Opens -o or stdout, and refuses to put binary on a terminal. */
bool tool_open_output(Tool *tool, OutputKind kind);

/* Commits the output, or prints the error and leaves an -o file as it was. Gives the status. */
int tool_finish(Tool *tool, bool ok);

#endif

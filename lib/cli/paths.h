/* The files that a command line names, checked against each other before any is opened. */
#ifndef ESN_CLI_PATHS_H
#define ESN_CLI_PATHS_H

#include "cli/help.h"

typedef struct {
    const Usage *usage; /* whose options have been parsed */
    char *const *operands;
    size_t operand_count;
} CommandLine;

/* Refuses an output that is another output or an input, however they are spelt, but for an update.
 */
bool paths_check(const CommandLine *line, Error *error);

#endif

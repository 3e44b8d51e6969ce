/* The files that a command line names, checked against each other before any is opened. */
#ifndef ESN_CLI_PATHS_H
#define ESN_CLI_PATHS_H

#include "cli/help.h"

/* Refuses files that clash, and outputs that cannot be made. */
bool paths_check(const Usage *usage, char *const *operands, size_t operand_count, Error *error);

#endif

/* What is made from the option tables: --help, and completion scripts. */
#ifndef ESN_CLI_HELP_H
#define ESN_CLI_HELP_H

#include "cli/tool.h"

typedef enum { SHELL_BASH, SHELL_ZSH, SHELL_NONE } Shell;
extern const char *const shell_names[];

void help_add(Buffer *out, const Tool *tool);
void completion_add(Buffer *out, const Tool *tool, Shell shell);

#endif

/* What is made from the option tables: --help, and completion scripts. */
#ifndef ESN_CLI_HELP_H
#define ESN_CLI_HELP_H

#include "base/buffer.h"
#include "cli/option.h"

#define ANY_NUMBER SIZE_MAX

typedef struct {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    const char *example; /* lines that end in a newline */
    size_t fewest_operands, most_operands;
    bool operands_are_names; /* and not files */
    FileKind writes;         /* to -o, if that may update an input of the same kind */
} About;

enum { MAX_OPTIONS = 64 };

typedef struct {
    const About *about;
    Option options[MAX_OPTIONS];
    size_t option_count;
} Usage;

typedef enum { SHELL_BASH, SHELL_ZSH, SHELL_NONE } Shell;
extern const char *const shell_names[];

void help_add(Buffer *out, const Usage *usage);
void completion_add(Buffer *out, const Usage *usage, Shell shell);

#endif

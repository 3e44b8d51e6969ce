#include "cli/paths.h"

#include <unistd.h>

#include "base/output.h"

static const char *path_of(const Option *option)
{
    return option_names_file(option) && option->parse == option_text ? *option->target.text : NULL;
}

/* Better to fail now than when there is something to lose. */
static bool can_make(const char *path, Error *error)
{
    if (strcmp(path, "-") == 0 || access(path, F_OK) == 0)
        return true;
    Output trial;
    bool ok = output_open(&trial, path, error);
    output_close(&trial);
    return ok;
}

bool paths_check(const Usage *usage, char *const *operands, size_t operand_count, Error *error)
{
    const About *about = usage->about;
    size_t stdin_uses =
        about->most_operands == ANY_NUMBER && operand_count == about->fewest_operands;
    for (size_t i = 0; i < operand_count; i++)
        stdin_uses += strcmp(operands[i], "-") == 0;
    if (about->fewest_operands > 0 && stdin_uses > 1 && strcmp(operands[0], "-") == 0)
        return FAIL_USAGE(
            error, "stdin cannot give both the model and the rows; name a file for one of them");
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        const char *path = path_of(option);
        if (path && !option->written && stdin_uses > 0 && strcmp(path, "-") == 0)
            return FAIL_USAGE(error, "stdin cannot give two things; name a file for one");
        if (!path || !option->written)
            continue;
        for (const Option *other = usage->options; other < option; other++)
            if (other->written && path_of(other) && strcmp(path, path_of(other)) == 0)
                return FAIL_USAGE(
                    error, "one file would be written twice; give each option a file of its own");
        if (!can_make(path, error))
            return false;
    }
    return true;
}

#include "cli/paths.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/* A regular file, or else the folder and the name that one would get. */
typedef struct {
    bool known; /* a device or a pipe has nothing to lose */
    dev_t device;
    ino_t inode;
    char name[NAME_MAX + 1];
} Identity;

static bool is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

static Identity identify_unmade(const char *path)
{
    Error no_memory;
    Identity identity = {0};
    char *place = path_followed(path, &no_memory);
    char *slash = place ? strrchr(place, '/') : NULL, *name = slash ? slash + 1 : place;
    struct stat folder;
    if (place && strlen(name) <= NAME_MAX) {
        memcpy(identity.name, name, strlen(name));
        *name = '\0';
        if ((identity.known = stat(slash ? place : ".", &folder) == 0)) {
            identity.device = folder.st_dev;
            identity.inode = folder.st_ino;
        }
    }
    free(place);
    return identity;
}

static Identity identify(const char *path, int standard_fd)
{
    struct stat status;
    if ((is_dash(path) ? fstat(standard_fd, &status) : stat(path, &status)) != 0)
        return identify_unmade(path);
    return (Identity){S_ISREG(status.st_mode), status.st_dev, status.st_ino, ""};
}

static bool is_file(const Identity *file, const char *path, int standard_fd)
{
    Identity other = identify(path, standard_fd);
    return other.known && other.device == file->device && other.inode == file->inode &&
           strcmp(other.name, file->name) == 0;
}

/* The paths that an option was given, from 0, and then NULL. No -o is stdout. */
static const char *path_of(const Option *option, size_t index)
{
    if (!option_names_file(option))
        return NULL;
    if (option->parse == option_repeated)
        return index < option->target.list->count ? option->target.list->items[index] : NULL;
    if (option->parse != option_text || index > 0)
        return NULL;
    return !*option->target.text && option->letter == 'o' ? "-" : *option->target.text;
}

static FileKind kind_written(const Usage *usage, const Option *output)
{
    if (output->letter != 'o')
        return output->writes;
    for (const Option *flag = usage->options; flag < usage->options + usage->option_count; flag++)
        if (flag->parse == option_flag && flag->writes && *flag->target.flag)
            return flag->writes;
    return usage->about->writes;
}

/* A readout that takes the place of a readout, or sums of sums, is an update and no loss. */
static bool is_update(const char *path, FileKind kind)
{
    if (!kind || is_dash(path))
        return false;
    Error unreadable;
    Input input;
    FileKind found = kind;
    bool same = input_open(&input, path, &unreadable) &&
                container_peek_kind(&input, "", &found, &unreadable) && found == kind;
    input_close(&input);
    return same;
}

static bool is_read(const CommandLine *line, const Identity *file)
{
    const Usage *usage = line->usage;
    const About *about = usage->about;
    bool read = about->most_operands > about->fewest_operands && is_file(file, "-", STDIN_FILENO);
    for (size_t i = 0; !about->operands_are_names && i < line->operand_count; i++)
        read = read || is_file(file, line->operands[i], STDIN_FILENO);
    for (const Option *option = usage->options; option < usage->options + usage->option_count;
         option++)
        for (size_t i = 0; !option->written && path_of(option, i); i++)
            read = read || is_file(file, path_of(option, i), STDIN_FILENO);
    return read;
}

/* Better to fail now than when there is something to lose. */
static bool can_make(const char *path, Error *error)
{
    Output trial;
    bool ok = output_open(&trial, path, error);
    output_close(&trial);
    return ok;
}

static bool check_output(const CommandLine *line, const Option *output, Error *error)
{
    const char *path = path_of(output, 0), *name = is_dash(path) ? "stdout" : path;
    Identity file = identify(path, STDOUT_FILENO);
    if (!file.known && (is_dash(path) || access(path, F_OK) == 0))
        return true;
    for (const Option *other = line->usage->options; other < output; other++)
        if (other->written && path_of(other, 0) && is_file(&file, path_of(other, 0), STDOUT_FILENO))
            return FAIL_USAGE(error, "%s: would be written twice; give --%s a file of its own",
                              name, other->name);
    if (!*file.name && is_read(line, &file) && !is_update(path, kind_written(line->usage, output)))
        return FAIL_USAGE(error, "%s: is also an input, which would be lost; write to another file",
                          name);
    /* -o and --state are opened before any work anyway. */
    return !output->writes || can_make(path, error);
}

static bool check_stdin(const CommandLine *line, Error *error)
{
    const Usage *usage = line->usage;
    const About *about = usage->about;
    size_t uses =
        about->most_operands == ANY_NUMBER && line->operand_count == about->fewest_operands;
    for (size_t i = 0; i < line->operand_count; i++)
        uses += is_dash(line->operands[i]);
    if (uses > 1 && about->fewest_operands > 0 && is_dash(line->operands[0]))
        return FAIL_USAGE(
            error, "stdin cannot give both the model and the rows; name a file for one of them");
    for (const Option *option = usage->options; option < usage->options + usage->option_count;
         option++)
        if (!option->written && path_of(option, 0) && is_dash(path_of(option, 0)) && uses++ > 0)
            return FAIL_USAGE(error, "stdin cannot give two things; name a file for --%s",
                              option->name);
    return true;
}

bool paths_check(const CommandLine *line, Error *error)
{
    const Usage *usage = line->usage;
    for (const Option *option = usage->options; option < usage->options + usage->option_count;
         option++)
        if (option->written && path_of(option, 0) && !check_output(line, option, error))
            return false;
    return check_stdin(line, error);
}

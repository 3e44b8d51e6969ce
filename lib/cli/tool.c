#include "cli/tool.h"

#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cpu.h"
#include "cli/paths.h"
#include "cli/signals.h"

enum { EXIT_BAD_DATA = 1, EXIT_USAGE = 2 };

#define PROGRESS_DELAY_SECONDS 0.5
#define PROGRESS_PERIOD_SECONDS 0.2

static void clear_progress(Tool *tool)
{
    if (tool->progress_showing)
        (void)fputs("\r\033[K", stderr);
    tool->progress_showing = false;
}

static const char *const log_style_names[] = {"plain", "telegraf", "systemd", NULL};
static const char level_marks[][LEVEL_NOTE + 1][4] = {
    {"", "", ""}, {"E! ", "W! ", "I! "}, {"<3>", "<4>", "<6>"}};

static void say(void *context, Level level, const char *text)
{
    Tool *tool = context;
    clear_progress(tool);
    /* One write, so that the tools of a pipeline do not mix their lines. */
    char line[sizeof tool->error.text + 32];
    (void)snprintf(line, sizeof line, "%s%s: %s\n", level_marks[tool->log_style][level],
                   tool->usage.about->name, text);
    (void)fputs(line, stderr);
}

static void print_progress(void *context, const char *what, double done, double total)
{
    Tool *tool = context;
    double now = seconds_now();
    if (now < tool->progress_due)
        return;
    tool->progress_due = now + PROGRESS_PERIOD_SECONDS;
    tool->progress_showing = true;
    if (total > 0)
        (void)fprintf(stderr, "\r%s: %s: %.0f %%\033[K", tool->usage.about->name, what,
                      100 * done / total);
    else
        (void)fprintf(stderr, "\r%s: %s: %.0f\033[K", tool->usage.about->name, what, done);
}

/*
 * A closed standard descriptor would go to the next file opened, and rows or messages with it.
 * The wrong end of a pipe keeps its place, fails when it is used, and needs no /dev/null.
 */
static void plug_if_closed(int fd)
{
    int ends[2];
    if (fcntl(fd, F_GETFD) >= 0 || pipe(ends) != 0)
        return;
    (void)dup2(ends[fd == STDIN_FILENO], fd);
    for (int i = 0; i < 2; i++)
        if (ends[i] != fd)
            (void)close(ends[i]);
}

void tool_init(Tool *tool, const About *about)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        plug_if_closed(fd);
    *tool = (Tool){.usage.about = about};
}

void tool_add_options(Tool *tool, const Option *options)
{
    for (; options->name; options++) {
        assert(tool->usage.option_count < MAX_OPTIONS);
        tool->usage.options[tool->usage.option_count++] = *options;
    }
}

/* Abbreviations are not taken: a script that used one would break when an option is added. */
static const Option *find_option(const Tool *tool, Span name, bool is_long)
{
    for (size_t i = 0; i < tool->usage.option_count; i++) {
        const Option *option = &tool->usage.options[i];
        if (is_long ? span_equal(name, span_of(option->name)) : option->letter == name.text[0])
            return option;
    }
    return NULL;
}

bool tool_was_given(const Tool *tool, const char *name)
{
    const Option *option = find_option(tool, span_of(name), true);
    return option && option->given;
}

/* Reads the option at `*words`, and moves on to its value if that is a word of its own. */
static bool take_option(Tool *tool, char ***words)
{
    Error *error = &tool->error;
    const char *word = **words;
    bool is_long = word[1] == '-';
    for (const char *at = word + (is_long ? 2 : 1); *at;) {
        Span name = {at, is_long ? strcspn(at, "=") : 1};
        const Option *option = find_option(tool, name, is_long);
        if (!option)
            return FAIL_USAGE(error, "unknown option %s", QUOTED(word));
        tool->usage.options[option - tool->usage.options].given = true;
        at += name.length;
        const char *value = NULL;
        if (option->value_name) {
            value = *at ? at + is_long : *++*words;
            at = "";
            if (!value)
                return FAIL_USAGE(error, "--%s needs a value: %s", option->name,
                                  option->value_name);
        } else if (is_long && *at) {
            return FAIL_USAGE(error, "--%s takes no value", option->name);
        }
        if (!option->parse(option, value, error)) {
            error->kind = ERROR_USAGE;
            return FAIL_AT(error, "--%s: ", option->name);
        }
    }
    return true;
}

static bool take_words(Tool *tool, char **words)
{
    tool->operands = words; /* they are gathered at the front as we go */
    bool options_ended = false;
    for (; *words; words++) {
        if (options_ended || (*words)[0] != '-' || !(*words)[1])
            tool->operands[tool->operand_count++] = *words;
        else if (strcmp(*words, "--") == 0)
            options_ended = true;
        else if (!take_option(tool, &words))
            return false;
    }
    return true;
}

static bool check_operands(Tool *tool)
{
    const About *about = tool->usage.about;
    if (tool->operand_count < about->fewest_operands)
        return FAIL_USAGE(&tool->error, "an operand is missing");
    if (tool->operand_count > about->most_operands)
        return FAIL_USAGE(&tool->error, "unexpected operand %s",
                          QUOTED(tool->operands[about->most_operands]));
    return true;
}

void tool_parse(Tool *tool, int argc, char **argv)
{
    bool help = false;
    bool version = false;
    Shell shell = SHELL_NONE;
    const Option common[] = {
        {"output", 'o', "FILE", "write here, whole or not at all, instead of stdout",
         AS_OUTPUT(&tool->output_path)},
        {"max-memory", 0, "SIZE", "refuse a job that needs more, such as 64M",
         AS_BYTES(&tool->max_memory)},
        {"quiet", 'q', NULL, "print errors only", AS_FLAG(&tool->quiet)},
        {"log-style", 0, "STYLE", "mark each message's level for this logger",
         AS_CHOICE(&tool->log_style, log_style_names)},
        {"completion", 0, "SHELL", "print a completion script", AS_CHOICE(&shell, shell_names)},
        {"help", 'h', NULL, "print this help", AS_FLAG(&help)},
        {"version", 0, NULL, "print the version", AS_FLAG(&version)},
        {0},
    };
    tool_add_options(tool, common);
    signals_remove_on_death(&tool->output);
    if (!take_words(tool, argv + (argc > 0)))
        exit(tool_finish(tool, false));

    if (help || version || shell != SHELL_NONE) {
        bool ok = output_open(&tool->output, NULL, &tool->error);
        if (help)
            help_add(&tool->output.buffer, &tool->usage);
        else if (version)
            buffer_printf(&tool->output.buffer, "%s %s\n", tool->usage.about->name, ESN_VERSION);
        else
            completion_add(&tool->output.buffer, &tool->usage, shell);
        exit(tool_finish(tool, ok));
    }
    if (!check_operands(tool) || !cpu_force_named(getenv("ESN_KERNEL"), &tool->error))
        exit(tool_finish(tool, false));

    if ((tool->reader && !reader_options_check(tool->reader, &tool->error)) ||
        !paths_check(&(CommandLine){&tool->usage, tool->operands, tool->operand_count},
                     &tool->error))
        exit(tool_finish(tool, false));

    bool watched = !tool->quiet && isatty(STDERR_FILENO);
    tool->reporter = (Reporter){say, watched ? print_progress : NULL, tool, tool->quiet};
    tool->progress_due = seconds_now() + PROGRESS_DELAY_SECONDS;
}

const char *tool_operand(const Tool *tool, size_t index)
{
    return index < tool->operand_count ? tool->operands[index] : "-";
}

bool tool_open_output(Tool *tool, OutputKind kind)
{
    if (!output_open(&tool->output, tool->output_path, &tool->error))
        return false;
    if (!isatty(tool->output.fd))
        return true;
    tool->reporter.progress = NULL; /* it would be mixed into the data */
    return kind == OUTPUT_TEXT ||
           FAIL_USAGE(&tool->error, "the output is binary and would go to a terminal; redirect it, "
                                    "pipe it, or use -o FILE");
}

int tool_finish(Tool *tool, bool ok)
{
    clear_progress(tool);
    ok = ok && output_commit(&tool->output, &tool->error);
    signals_remove_on_death(NULL);
    output_close(&tool->output);
    if (ok)
        return EXIT_SUCCESS;
    if (tool->error.kind == ERROR_CLOSED_PIPE) {
        /* SIGPIPE was ignored, as under systemd. End as any filter would have. */
        (void)signal(SIGPIPE, SIG_DFL);
        (void)raise(SIGPIPE);
        return EXIT_BAD_DATA;
    }
    say(tool, LEVEL_FAILURE, tool->error.text);
    if (tool->error.kind != ERROR_USAGE)
        return EXIT_BAD_DATA;
    const About *about = tool->usage.about;
    (void)fprintf(stderr, "usage: %s %s\nSee %s --help.\n", about->name, about->usage, about->name);
    return EXIT_USAGE;
}

#include "cli/help.h"

#include <stdio.h>

enum { HELP_INDENT = 28, HELP_WIDTH = 80 };

const char *const shell_names[] = {"bash", "zsh", NULL};

static void add_choices(Buffer *out, const Option *option, const char *separator)
{
    for (size_t i = 0; option->choices[i]; i++)
        buffer_printf(out, "%s%s", i ? separator : "", option->choices[i]);
}

static void add_wrapped(Buffer *out, Span text, size_t column)
{
    for (Span word; split_next(&text, ' ', &word);) {
        if (column + 1 + word.length > HELP_WIDTH) {
            buffer_add_char(out, '\n');
            column = 0;
        }
        size_t blanks = column < HELP_INDENT ? HELP_INDENT - column : 1;
        buffer_printf(out, "%*s%.*s", (int)blanks, "", (int)word.length, word.text);
        column += blanks + word.length;
    }
    buffer_add_char(out, '\n');
}

static void add_option_help(Buffer *out, const Option *option)
{
    size_t start = out->length;
    if (option->letter)
        buffer_printf(out, "  -%c, --%s", option->letter, option->name);
    else
        buffer_printf(out, "      --%s", option->name);
    if (option->value_name)
        buffer_printf(out, " %s", option->value_name);

    Buffer text = {0};
    buffer_add_text(&text, option->help);
    if (option->choices) {
        buffer_add_text(&text, ": ");
        add_choices(&text, option, ", ");
    }
    add_wrapped(out, buffer_span(&text), out->length - start);
    out->failed |= text.failed;
    buffer_free(&text);
}

void help_add(Buffer *out, const Usage *usage)
{
    const About *about = usage->about;
    buffer_printf(out, "usage: %s %s\n\n%s\n\nOptions:\n", about->name, about->usage,
                  about->summary);
    for (size_t i = 0; i < usage->option_count; i++)
        add_option_help(out, &usage->options[i]);
    buffer_add_text(out, "\nExample:\n");
    Span lines = span_of(about->example);
    for (Span line; split_next(&lines, '\n', &line) && line.length > 0;)
        buffer_printf(out, "  %.*s\n", (int)line.length, line.text);
    buffer_printf(out, "\nThe manual is %s(1), and the guide is esn(7).\n", about->name);
}

/*
 * An empty reply falls back on file names, unless compopt turns that off. Bash cuts --name=value
 * into three words.
 */
static void add_bash(Buffer *out, const Usage *usage)
{
    const char *name = usage->about->name;
    buffer_printf(out,
                  "_%s() {\n    local words= option=$3\n"
                  "    [[ $3 != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
                  "    case $option in\n",
                  name);
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        if (!option->value_name)
            continue;
        buffer_printf(out, "    --%s", option->name);
        if (option->letter)
            buffer_printf(out, " | -%c", option->letter);
        if (option->choices) {
            buffer_add_text(out, ") words='");
            add_choices(out, option, " ");
            buffer_add_text(out, "' ;;\n");
        } else {
            buffer_add_text(out,
                            option_names_file(option) ? ") ;;\n" : ") compopt +o default ;;\n");
        }
    }
    buffer_add_text(out, "    *) [[ $2 == -* ]] && words='");
    for (size_t i = 0; i < usage->option_count; i++)
        buffer_printf(out, "%s--%s", i ? " " : "", usage->options[i].name);
    buffer_printf(out,
                  "' ;;\n    esac\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
                  "}\ncomplete -o default -F _%s %s\n",
                  name, name);
}

static void add_zsh_option(Buffer *out, const Option *option, const char *spelling)
{
    buffer_printf(out, "    '*%s[", spelling);
    for (const char *at = option->help; *at; at++) {
        if (strchr("[]:\\", *at))
            buffer_add_char(out, '\\');
        if (*at == '\'')
            buffer_add_text(out, "'\\'");
        buffer_add_char(out, *at);
    }
    buffer_add_char(out, ']');
    if (option->value_name)
        buffer_printf(out, ":%s:%s", option->value_name, option_names_file(option) ? "_files" : "");
    if (option->choices) {
        buffer_add_char(out, '(');
        add_choices(out, option, " ");
        buffer_add_char(out, ')');
    }
    buffer_add_text(out, "' \\\n");
}

static void add_zsh(Buffer *out, const Usage *usage)
{
    buffer_printf(out, "#compdef %s\n_arguments -S \\\n", usage->about->name);
    for (size_t i = 0; i < usage->option_count; i++) {
        const Option *option = &usage->options[i];
        char spelling[64];
        (void)snprintf(spelling, sizeof spelling, "--%s%s", option->name,
                       option->value_name ? "=" : "");
        add_zsh_option(out, option, spelling);
        if (option->letter)
            add_zsh_option(out, option, (char[]){'-', (char)option->letter, '\0'});
    }
    buffer_add_text(out, "    '*:file:_files'\n");
}

void completion_add(Buffer *out, const Usage *usage, Shell shell)
{
    if (shell == SHELL_BASH)
        add_bash(out, usage);
    else
        add_zsh(out, usage);
}

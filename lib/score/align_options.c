#include "score/align_options.h"

#include "cli/text_options.h"

void align_options_parse(Tool *tool, AlignOptions *options, int argc, char **argv)
{
    key_options_add(tool, &options->keys);
    const Option markers[] = {
        {"na", 0, "TEXT", "another marker of a missing value; may be repeated",
         AS_REPEATED(&options->markers)},
        {0},
    };
    tool_add_options(tool, markers);
    text_options_add(tool, &options->text);
    tool_parse(tool, argc, argv);
    options->max_memory = tool->max_memory;
}

void align_options_free(AlignOptions *options)
{
    column_free(&options->keys.column);
    text_list_free(&options->markers);
}

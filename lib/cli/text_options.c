#include "cli/text_options.h"

#include "record/key_reader.h"

void text_options_add(Tool *tool, TextOptions *text)
{
    text->reporter = &tool->reporter;
    tool->reader = &text->reader;
    const Option options[] = {
        {"keep-going", 0, NULL, "report a malformed row and go on", AS_FLAG(&text->keep_going)},
        {"format", 0, "NAME", "the text's format, if detection fails",
         AS_TEXT(&text->reader.format), .choices = text_format_names},
        {"separator", 0, "CHAR", "the separator: a character, tab or blank",
         AS_TEXT(&text->reader.separator)},
        {"decimal", 0, "MARK", "the decimal mark: point or comma", AS_TEXT(&text->reader.decimal)},
        {"header", 0, "LINE", "the header's line number, or none", AS_TEXT(&text->reader.header)},
        {0},
    };
    tool_add_options(tool, options);
}

static bool option_key(const Option *option, const char *text, Error *error)
{
    TextList names = {0};
    bool ok = names_split(text, &names, error);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = key_name_add(option->target.other, names.items[i], error);
    text_list_free(&names);
    return ok;
}

void key_options_add(Tool *tool, KeyOptions *keys)
{
    const Option options[] = {
        {"key", 'k', "COLS", "the columns that tell interleaved sensors apart, or series",
         AS_CUSTOM(option_key, &keys->column)},
        {"key-memory", 0, "SIZE", "cap on the table of keys (128M)", AS_BYTES(&keys->cap)},
        {0},
    };
    tool_add_options(tool, options);
}

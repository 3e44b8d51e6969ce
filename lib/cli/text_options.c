#include "cli/text_options.h"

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

void key_options_add(Tool *tool, KeyOptions *keys)
{
    const Option options[] = {
        {"key", 'k', "COL", "the column that tells interleaved sensors apart",
         AS_COLUMN(&keys->column)},
        {"key-memory", 0, "SIZE", "cap on the table of keys (128M)", AS_BYTES(&keys->cap)},
        {0},
    };
    tool_add_options(tool, options);
}

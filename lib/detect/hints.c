#include "detect/hints.h"

#include "base/memory.h"
#include "text/number.h"
#include "text/output_names.h"
#include "text/scan.h"

/* Enough to find a header, without comparing thousands of names with thousands of cells. */
enum { MOST_WANTED = 16 };

typedef struct {
    const char *word;
    char character;
} Choice;

static const Choice separators[] = {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'},
                                    {"\\t", '\t'},  {"blank", BLANKS},  {"space", BLANKS},
                                    {"bar", '|'},   {NULL, 0}};

const char *separator_name(char separator)
{
    const Choice *choice = separators;
    while (choice->word && choice->character != separator)
        choice++;
    return choice->word;
}

static bool choose(const Choice *choices, const char *text, char *character)
{
    for (; text && choices->word; choices++) {
        *character = choices->character;
        if (strcmp(text, choices->word) == 0 || (text[0] == *character && !text[1]))
            return true;
    }
    return !text;
}

static bool read_options(Hints *hints, const ReaderOptions *options, Error *error)
{
    static const Choice marks[] = {{"point", '.'}, {"comma", ','}, {NULL, 0}};
    while (options->format && strcmp(options->format, text_format_names[hints->format]) != 0)
        if (!text_format_names[++hints->format])
            return FAIL_USAGE(error, "--format: %s is unknown; use csv, jsonl, influx or labelled",
                              QUOTED(options->format));
    if (!choose(separators, options->separator, &hints->separator))
        return FAIL_USAGE(error,
                          "--separator: %s is unknown; use comma, semicolon, tab, bar or blank",
                          QUOTED(options->separator));
    if (!choose(marks, options->decimal, &hints->decimal_mark))
        return FAIL_USAGE(error, "--decimal: %s is unknown; use point or comma",
                          QUOTED(options->decimal));
    const char *header = options->header;
    hints->no_header = header && strcmp(header, "none") == 0;
    if (header && !hints->no_header &&
        (!number_parse_integer(span_of(header), &hints->header_line) || hints->header_line == 0))
        return FAIL_USAGE(error, "--header: %s is not a line's number; give one from 1, or none",
                          QUOTED(header));
    bool delimited = options->separator || header;
    if (delimited && hints->format != FORMAT_DELIMITED)
        return FAIL_USAGE(error, "--separator and --header are for --format csv; leave them out");
    hints->format_given = options->format || delimited;
    return true;
}

bool reader_options_check(const ReaderOptions *options, Error *error)
{
    Hints hints = {0};
    return read_options(&hints, options, error);
}

bool hints_read(Hints *hints, const ReaderOptions *options, const TextList *wanted, Error *error)
{
    *hints = (Hints){.expected = options->expected, .any_label = options->any_label};
    TextList few = {0};
    if (wanted)
        few = (TextList){wanted->items, .count = min_size(wanted->count, MOST_WANTED)};
    return read_options(hints, options, error) && text_list_add_all(&hints->wanted, &few, error) &&
           (!options->markers || text_list_add_all(&hints->markers, options->markers, error));
}

void hints_free(Hints *hints)
{
    text_list_free(&hints->markers);
    text_list_free(&hints->wanted);
}

static bool is_prediction(Span name)
{
    Span target;
    uint32_t horizon;
    return prediction_name_split(name, &target, &horizon);
}

bool hints_name_wanted(const Hints *hints, Span name, size_t width)
{
    uint64_t position;
    if (number_parse_integer(name, &position) && position <= width)
        return false;
    for (size_t i = 0; i < hints->wanted.count; i++)
        if (names_alike(span_of(hints->wanted.items[i]), name))
            return true;
    return is_prediction(name);
}

bool hints_want_position(const Hints *hints, uint64_t least, uint64_t most)
{
    for (size_t i = 0; i < hints->wanted.count; i++) {
        Span name = span_of(hints->wanted.items[i]);
        uint64_t position;
        span_skip(&name, "c"); /* as a column without a name is called */
        if (number_parse_integer(name, &position) && position >= least && position <= most)
            return true;
    }
    return false;
}

bool hints_allow_unnamed(const Hints *hints, size_t width)
{
    return hints->wanted.count == 0 || (hints_want_position(hints, 1, width) &&
                                        !hints_want_position(hints, width + 1, UINT64_MAX));
}

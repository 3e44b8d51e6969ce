#include "detect/hints.h"

#include "base/memory.h"
#include "text/number.h"
#include "text/scan.h"

/* Enough to find a header, without comparing thousands of names with thousands of cells. */
enum { MOST_WANTED = 16 };

typedef struct {
    const char *word;
    char character;
} Choice;

static bool choose(const Choice *choices, const char *text, char *character)
{
    for (; text && choices->word; choices++) {
        *character = choices->character;
        if (strcmp(text, choices->word) == 0 || (text[0] == *character && !text[1]))
            return true;
    }
    return !text;
}

static bool read_format(Hints *hints, const char *format, Error *error)
{
    for (size_t i = 0; format && text_format_names[i]; i++) {
        if (strcmp(format, text_format_names[i]) == 0) {
            hints->format = (TextFormat)i;
            hints->format_given = true;
        }
    }
    return !format || hints->format_given ||
           FAIL_USAGE(error, "--format: %s is unknown; use csv, jsonl, influx or labelled",
                      QUOTED(format));
}

static bool read_options(Hints *hints, const ReaderOptions *options, Error *error)
{
    static const Choice separators[] = {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'},
                                        {"\\t", '\t'},  {"blank", BLANKS},  {"space", BLANKS},
                                        {"bar", '|'},   {NULL, 0}};
    static const Choice marks[] = {{"point", '.'}, {"comma", ','}, {NULL, 0}};
    if (!read_format(hints, options->format, error))
        return false;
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
    hints->format_given |= delimited;
    return true;
}

bool reader_options_check(const ReaderOptions *options, Error *error)
{
    Hints hints = {0};
    return read_options(&hints, options, error);
}

bool hints_read(Hints *hints, const ReaderOptions *options, const TextList *wanted, Error *error)
{
    *hints = (Hints){0};
    TextList few = {0};
    if (wanted)
        few = (TextList){wanted->items, min_size(wanted->count, MOST_WANTED)};
    return read_options(hints, options, error) && text_list_add_all(&hints->wanted, &few, error) &&
           (!options->markers || text_list_add_all(&hints->markers, options->markers, error));
}

void hints_free(Hints *hints)
{
    text_list_free(&hints->markers);
    text_list_free(&hints->wanted);
}

/* 3, or c3 as a column without a name is called; otherwise 0. */
static uint64_t position_of(Span name)
{
    uint64_t position;
    span_skip(&name, "c");
    return number_parse_integer(name, &position) ? position : 0;
}

/* T_pred or T_pred_hN. */
static bool is_prediction(Span name)
{
    while (name.length > 0 && is_digit(span_end(name)[-1]))
        name.length--;
    return span_ends(name, "_pred") || span_ends(name, "_pred_h");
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

bool hints_allow_unnamed(const Hints *hints, size_t width)
{
    bool any = hints->wanted.count == 0;
    for (size_t i = 0; i < hints->wanted.count; i++) {
        uint64_t position = position_of(span_of(hints->wanted.items[i]));
        if (position > width)
            return false;
        any |= position > 0;
    }
    return any;
}

bool hints_want_just(const Hints *hints, uint64_t position)
{
    for (size_t i = 0; i < hints->wanted.count; i++)
        if (position_of(span_of(hints->wanted.items[i])) == position)
            return true;
    return false;
}

bool hints_want_position(const Hints *hints, uint64_t least)
{
    for (size_t i = 0; i < hints->wanted.count; i++)
        if (position_of(span_of(hints->wanted.items[i])) >= least)
            return true;
    return false;
}

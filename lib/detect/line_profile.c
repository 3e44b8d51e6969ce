#include "detect/line_profile.h"

#include <strings.h>

#include "base/memory.h"
#include "text/number.h"
#include "text/number_locale.h"
#include "text/scan.h"
#include "text/syntax.h"
#include "text/times.h"

static const char *const TIME_NAMES[] = {"time", "date", "datetime", "timestamp", NULL};

static bool starts_with_spreadsheet_error(Span text)
{
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  NULL};
    for (size_t i = 0; errors[i]; i++)
        if (span_starts(text, errors[i]))
            return true;
    return false;
}

CellKind cell_kind(const Hints *hints, Span cell)
{
    Span text = span_trim(cell_inside(cell));
    Spelled number;
    if (text.length == 0)
        return CELL_EMPTY;
    /* Unless quoted, "10 200" is more likely two numbers than one. */
    bool spaced = text.text == span_trim(cell).text && span_count(text, ' ') > 0;
    if (!spaced && spelled_number(text, 0, &number))
        return CELL_NUMBER;
    if (spelled_missing_number(text) || starts_with_spreadsheet_error(text) ||
        text_list_find(&hints->markers, text) < hints->markers.count)
        return CELL_MISSING;
    return looks_like_time(text) ? CELL_TIME : CELL_TEXT;
}

bool is_occasional(Span name)
{
    static const char *const words[] = {"serial", "comment", "remark", "note", "event"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name.length >= strlen(words[i]) &&
            strncasecmp(name.text, words[i], strlen(words[i])) == 0)
            return true;
    return false;
}

static bool names_property(Span text)
{
    static const char *const words[] = {"version",   "firmware",  "model",    "serial", "number",
                                        "s/n",       "interval",  "length",   "rate",   "latitude",
                                        "longitude", "elevation", "location", "lat",    "lon",
                                        "title",     "segments",  NULL};
    for (size_t i = 0; i < text.length; i++)
        if (span_starts(span_after(text, i), ": "))
            return true;
    const char *start = span_end(text);
    while (start > text.text && !is_among(start[-1], " _"))
        start--;
    return is_one_of(span_between(start, span_end(text)), words);
}

static void describe_first(const Hints *hints, Shape *shape, Span cell, CellKind kind)
{
    static const char *const headings[] = {
        "t",     "id",  "index",   "year",   "day",  "step",       "sample", "row", "name",
        "label", "key", "station", "sensor", "site", "wavelength", "x-axis", NULL};
    /* A Campbell logger's first line describes the logger. */
    static const char *const signatures[] = {"toa5", "toaci1", NULL};
    Span text = cell_inside(cell);
    shape->first = kind;
    shape->property = kind == CELL_TEXT && shape->cells > 1 && names_property(text);
    shape->timed = is_one_of(text, TIME_NAMES) && !hints_name_wanted(hints, text, 0);
    shape->wordy_first = kind == CELL_TEXT && !span_has_any(text, "0123456789");
    shape->heading = is_one_of(text, TIME_NAMES) || is_one_of(text, headings);
    shape->setting = kind == CELL_TEXT && (span_ends(text, ":") || is_one_of(text, signatures));
}

static bool holds_separator(Span cell, CellKind kind, char separator)
{
    if (kind == CELL_NUMBER || span_starts(span_trim(cell), "\""))
        return false;
    if (separator == BLANKS)
        return span_has_any(cell, ",;|");
    return separator == ',' && span_has_any(span_trim(cell), "\t;|");
}

/* ,0,1,2 is what pandas writes for columns without names. */
static bool counts_from_zero(Cells cells)
{
    Span cell;
    uint64_t expected = 0;
    uint64_t number;
    if (!cells_next(&cells, &cell) || cell.length > 0)
        return false;
    while (cells_next(&cells, &cell))
        if (!number_parse_integer(cell, &number) || number != expected++)
            return false;
    return expected > 1;
}

static Shape measure(const Hints *hints, Cells cells)
{
    Cells counted = cells;
    Shape shape = {.cells = (uint32_t)cells_count(&counted)};
    bool numbered = counts_from_zero(cells);
    Span cell;
    for (uint32_t seen = 1; cells_next(&cells, &cell); seen++) {
        CellKind kind = cell_kind(hints, cell);
        if (seen == 1)
            describe_first(hints, &shape, cell, kind);
        if (seen == 2 && shape.first == CELL_EMPTY)
            shape.heading = is_one_of(cell_inside(cell), TIME_NAMES);
        if (shape.valued == 0 && seen > 1 && (cells.separator == BLANKS || cell.length == 1))
            shape.setting |= shape.first == CELL_TEXT &&
                             (span_ends(cell, ":") || span_equal(cell, span_of("=")));
        shape.kinds[kind]++;
        shape.mixed |= holds_separator(cell, kind, cells.separator);
        if (kind != CELL_EMPTY)
            shape.filled = seen;
        if (kind != CELL_EMPTY && !is_occasional(cell_inside(cell)))
            shape.regular = seen;
        if (kind != CELL_EMPTY && kind != CELL_TEXT)
            shape.valued = seen;
        if (kind != CELL_EMPTY && hints_name_wanted(hints, cell_inside(cell), shape.cells)) {
            shape.matches++;
            shape.reach = seen;
        }
    }
    shape.heading |= numbered;
    return shape;
}

Shape shape_of(const Hints *hints, Span line, char separator)
{
    Shape shape = measure(hints, cells_of(line, separator, JOIN_NONE));
    if (separator == BLANKS && (shape_values(&shape) == 0 || shape.matches > 0))
        shape = measure(hints, cells_of(line, separator, JOIN_UNITS));
    Cells joined = cells_of(line, separator, JOIN_TIMES);
    shape.joined_cells = (uint32_t)cells_count(&joined);
    return shape;
}

bool could_precede(const Hints *hints, Span line, Span row, char separator)
{
    Cells above = cells_of(line, separator, JOIN_TIMES);
    Cells below = cells_of(row, separator, JOIN_TIMES);
    Span upper;
    Span lower;
    while (cells_next(&below, &lower)) {
        if (!cells_next(&above, &upper))
            return false;
        CellKind kind = cell_kind(hints, lower);
        if (kind != CELL_TEXT && kind != CELL_EMPTY && cell_kind(hints, upper) == CELL_TEXT)
            return false;
    }
    return !cells_next(&above, &upper);
}

static size_t comment_mark_length(Span line)
{
    if (span_starts(line, "//") || span_starts(line, "% "))
        return 2;
    size_t length = 0;
    while (length < line.length && line.text[length] == '#')
        length++;
    return length == 1 && starts_with_spreadsheet_error(line) ? 0 : length;
}

bool is_comment(Span line)
{
    return comment_mark_length(span_trim(line)) > 0;
}

bool is_filler(Span line, char separator)
{
    line = span_trim(line);
    if (span_starts(line, "```"))
        return true;
    /* "" alone is how a single column says that its value is missing. */
    bool separated = false;
    for (size_t i = 0; i < line.length; i++) {
        char byte = line.text[i];
        bool parts = separator ? byte == separator : is_among(byte, SEPARATORS);
        if (!parts && !is_blank(byte) && (byte != '"' || !span_starts(span_after(line, ++i), "\"")))
            return false;
        separated |= parts;
    }
    return separated || line.length == 0;
}

Span uncommented(Span line, char separator)
{
    Span trimmed = span_trim(line);
    size_t mark = comment_mark_length(trimmed);
    Span rest = span_after(trimmed, mark);
    /* In "#,time,value" the mark is a column's name. */
    bool is_name =
        separator != BLANKS && separator != '\t' && rest.length > 0 && *rest.text == separator;
    return mark == 0 || is_name ? line : span_trim(rest);
}

#include "detect/line_profile.h"

#include "detect/words.h"
#include "text/number.h"
#include "text/number_locale.h"
#include "text/plant_values.h"
#include "text/scan.h"
#include "text/times.h"

CellKind cell_kind(const Hints *hints, Span cell)
{
    Span text = span_trim(cell_inside(cell));
    LocaleNumber number;
    if (text.length == 0)
        return CELL_EMPTY;
    /* Unless quoted, "10 200" is more likely two numbers than one. */
    bool spaced = text.text == span_trim(cell).text && span_count(text, ' ') > 0;
    if (!spaced && locale_number(text, 0, &number))
        return CELL_NUMBER;
    if (is_missing_number(text) || word_is(text, WORD_ERROR) ||
        text_list_find(&hints->markers, text) < hints->markers.count)
        return CELL_MISSING;
    return looks_like_time(text) ? CELL_TIME : CELL_TEXT;
}

bool is_plant_value(Span cell)
{
    Span text = span_trim(cell_inside(cell)), digits, unit;
    LocaleNumber number;
    return switch_value(text, &number.value) ||
           (unit_split(text, &digits, &unit) && locale_number(digits, 0, &number));
}

/* A label and a colon, or a label that ends in a word such as "version". */
static bool names_property(Span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (span_starts(span_after(text, i), ": "))
            return true;
    const char *start = span_end(text);
    while (start > text.text && !is_among(start[-1], " _"))
        start--;
    return word_is(span_between(start, span_end(text)), WORD_PROPERTY);
}

static void describe_first(const Hints *hints, LineProfile *profile, Span cell, CellKind kind)
{
    Span text = cell_inside(cell);
    profile->first = kind;
    profile->property = kind == CELL_TEXT && profile->cells > 1 && names_property(text);
    profile->timed = word_is(text, WORD_TIME) && !hints_name_wanted(hints, text, 0);
    profile->wordy_first = kind == CELL_TEXT && !span_has_any(text, "0123456789");
    profile->heading = word_is(text, WORD_HEADING);
    profile->setting = kind == CELL_TEXT && (span_ends(text, ":") || word_is(text, WORD_SIGNATURE));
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

static LineProfile measure(const Hints *hints, Cells cells)
{
    LineProfile profile = {.cells = (uint32_t)cells_count(cells)};
    bool numbered = counts_from_zero(cells);
    Span cell;
    for (uint32_t seen = 1; cells_next(&cells, &cell); seen++) {
        CellKind kind = cell_kind(hints, cell);
        if (seen == 1)
            describe_first(hints, &profile, cell, kind);
        if (seen == 2 && profile.first == CELL_EMPTY)
            profile.heading = word_is(cell_inside(cell), WORD_TIME);
        if (profile.valued == 0 && seen > 1 && (cells.separator == BLANKS || cell.length == 1))
            profile.setting |= profile.first == CELL_TEXT &&
                               (span_ends(cell, ":") || span_equal(cell, span_of("=")));
        profile.kinds[kind]++;
        profile.plant_values += kind == CELL_TEXT && is_plant_value(cell);
        profile.mixed |= holds_separator(cell, kind, cells.separator);
        if (kind != CELL_EMPTY)
            profile.filled = seen;
        if (kind != CELL_EMPTY && !word_is(cell_inside(cell), WORD_OCCASIONAL))
            profile.regular = seen;
        if (is_value(kind))
            profile.valued = seen;
        if (kind != CELL_EMPTY && hints_name_wanted(hints, cell_inside(cell), profile.cells)) {
            profile.matches++;
            profile.reach = seen;
        }
    }
    profile.heading |= numbered;
    profile.values = profile.kinds[CELL_NUMBER] + profile.kinds[CELL_TIME];
    return profile;
}

LineProfile line_profile(const Hints *hints, Span line, char separator)
{
    LineProfile profile = measure(hints, cells_of(line, separator, JOIN_NONE));
    if (separator == BLANKS && (profile.values == 0 || profile.matches > 0))
        profile = measure(hints, cells_of(line, separator, JOIN_UNITS));
    profile.joined_cells = (uint32_t)cells_count(cells_of(line, separator, JOIN_TIMES));
    return profile;
}

static size_t comment_mark_length(Span line)
{
    if (span_starts(line, "//") || span_starts(line, "% "))
        return 2;
    size_t length = 0;
    while (length < line.length && line.text[length] == '#')
        length++;
    return length == 1 && word_is(line, WORD_ERROR) ? 0 : length;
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

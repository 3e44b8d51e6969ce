/* Reads the current record's cells as text and numbers. */
#include <math.h>
#include <stdio.h>

#include "text/fields.h"
#include "text/number.h"
#include "text/number_locale.h"
#include "text/scan.h"

/* From here up lie instruments' and file formats' codes for overload and for no data. */
#define HUGE_VALUE 1e30

bool fields_present(const Fields *fields, size_t slot)
{
    return slot != NO_SLOT && (!fields->syntax->walk || fields->named[slot].kind != PART_ABSENT);
}

static inline bool has_cell(const Fields *fields, size_t slot)
{
    return slot < fields->cell_count || (fields->syntax->walk && fields_present(fields, slot));
}

static __attribute__((noinline)) Span unwrap_cell(const Fields *fields, Span cell)
{
    if (!span_starts(span_trim(cell), "\""))
        return span_trim(cell);
    return cell_text(cell, fields->walk.room.data + (cell.text - fields->record.text));
}

Span fields_text(const Fields *fields, size_t slot)
{
    if (!has_cell(fields, slot))
        return (Span){"", 0};
    Span cell = fields->cells[slot];
    /* Blanks, quotes and the bytes outside ASCII all fail this. */
    bool bare =
        cell.length > 0 && (signed char)*cell.text > '"' && (signed char)span_end(cell)[-1] > '"';
    return bare || fields->syntax->walk ? cell : unwrap_cell(fields, cell);
}

static bool is_marker_text(const Fields *fields, Span text)
{
    return text_list_find(fields->markers, text) < fields->markers->count;
}

static inline bool is_marker_value(const Fields *fields, double value)
{
    for (size_t i = 0; i < fields->marker_value_count; i++)
        if (fields->marker_values[i] == value)
            return true;
    return false;
}

static bool read_local(const Fields *fields, Span text, LocaleNumber *number)
{
    const Layout *layout = fields->layout;
    return locale_number(text, (char)(layout->decimal_given ? layout->decimal_mark : 0), number);
}

bool fields_missing(const Fields *fields, size_t slot)
{
    Span text = span_trim(fields_text(fields, slot));
    LocaleNumber number;
    return is_missing_word(text) || is_marker_text(fields, text) ||
           (fields->marker_value_count > 0 && read_local(fields, text, &number) &&
            is_marker_value(fields, number.value));
}

static bool refuse(const Fields *fields, size_t slot, const char *reason, Error *error)
{
    return FAIL_ROW(error, "column %s: %s %s", QUOTED(fields_name(fields, slot)),
                    quoted(fields_text(fields, slot)).text, reason);
}

static void doubt(const Fields *fields, size_t slot, const char *reason)
{
    Error message;
    refuse(fields, slot, reason, &message);
    if (fields->warn)
        fields->warn(fields->warn_context, message.text);
}

#define GIVE_DECIMAL "; give --decimal point or --decimal comma"

/*
 * A doubtful mark is decimal if the numbers in its row, the first row or earlier wanted cells
 * agree, or, failing them, its separator. A later row that contradicts such a reading is refused.
 */
static bool check_mark(const Fields *fields, size_t slot, const LocaleNumber *number, Error *error)
{
    DecimalMemory *memory = fields->decimal;
    char separator = fields->layout->separator;
    char likely;
    if (!memory->mark && !number->doubtful)
        memory->mark = number->mark;
    else if (!memory->mark)
        memory->mark = cells_decimal_mark(layout_cells(fields->layout, fields->record), &likely);
    if (memory->mark && memory->guessed && memory->guessed != memory->mark) {
        memory->guessed = 0;
        return refuse(fields, slot,
                      "is in a row whose decimal mark suggests that earlier ones had thousands "
                      "separators" GIVE_DECIMAL,
                      error);
    }
    if (!number->doubtful || memory->mark == number->mark)
        return true;
    bool customary = number->mark == '.' || separator == ';';
    if (memory->mark || !customary || (memory->guessed && memory->guessed != number->mark))
        return refuse(fields, slot,
                      "could have a decimal mark or a thousands separator" GIVE_DECIMAL, error);
    /* A point is suspect only where commas are customary, and after whole numbers. */
    bool suspect =
        number->mark == ',' || (separator == ';' && fields->units[slot].state != UNIT_UNSEEN);
    if (!memory->guessed && suspect)
        doubt(fields, slot,
              "is read with a decimal mark, but that could be a thousands separator" GIVE_DECIMAL);
    memory->guessed = number->mark;
    return true;
}

static bool is_all_text(const Fields *fields)
{
    for (size_t slot = 0; slot < fields->cell_count; slot++)
        if (leading_digits(fields_text(fields, slot)) > 0)
            return false;
    return fields->cell_count > 1;
}

#define GIVE_NA                                                                                    \
    "if it means a missing value, give it to --na, which a model has from esn-gen or esn-tune"

static const char *why_no_number(const Fields *fields, Span text)
{
    LocaleNumber number;
    Span digits, unit;
    if (unit_split(text, &digits, &unit))
        text = digits;
    if (fields->layout->decimal_given && locale_number(text, 0, &number))
        return "has another decimal mark than the first row or --decimal gave; mend it, or check "
               "that option";
    Span bare = text;
    while (bare.length > 0 && !is_digit(span_end(bare)[-1]))
        bare.length--;
    if (locale_number(bare, 0, &number))
        return "is not a number; remove the unit or flag after it, or, " GIVE_NA;
    if (is_all_text(fields))
        return "is not a number; " GIVE_NA
               ", and if this line is the header, give its number with --header";
    return "is not a number; " GIVE_NA;
}

static void keep_unit(char kept[LONGEST_UNIT + 1], Span unit)
{
    (void)snprintf(kept, LONGEST_UNIT + 1, "%.*s", (int)unit.length, unit.text);
}

void fields_ignore_unit(const Fields *fields, size_t slot, Span unit)
{
    UnitMemory *memory = &fields->units[slot];
    LocaleNumber number;
    if (memory->warned || unit.length > LONGEST_UNIT ||
        span_equal(unit, span_of(memory->ignored)) ||
        !read_local(fields, span_trim(fields_text(fields, slot)), &number))
        return;
    if (!*memory->ignored) {
        keep_unit(memory->ignored, unit);
        return;
    }
    Error reason;
    error_set(&reason, ERROR_ROW,
              "is in %s, and earlier values in %s, but none is converted; "
              "write the column in one unit",
              quoted(unit).text, QUOTED(memory->ignored));
    doubt(fields, slot, reason.text);
    memory->warned = true;
}

/* The first number of a column sets its unit, or that it has none. A bare 0 suits any. */
SELDOM static bool check_unit(const Fields *fields, size_t slot, double value, Span unit,
                              Error *error)
{
    UnitMemory *memory = &fields->units[slot];
    if (unit.length == 0 && value == 0)
        return true;
    if (memory->state == UNIT_UNSEEN) {
        memory->state = unit.length > 0 ? UNIT_FIXED : UNIT_NONE;
        keep_unit(memory->fixed, unit);
    }
    if (span_equal(unit, span_of(memory->fixed)))
        return true;
    if (memory->state == UNIT_NONE)
        return refuse(fields, slot,
                      "is not a number like the earlier ones; remove the unit or flag after it, "
                      "or, " GIVE_NA,
                      error);
    Error reason;
    error_set(&reason, ERROR_ROW,
              "is not in %s, as the earlier values are; write the column in one unit",
              QUOTED(memory->fixed));
    return refuse(fields, slot, reason.text, error);
}

/* What Home Assistant and Grafana write for a sensor that gave nothing. */
static bool is_unavailable(Span text)
{
    static const char *const words[] = {"unavailable", "unknown", "undefined", NULL};
    return is_one_of(text, words);
}

static bool read_plant_value(const Fields *fields, Span text, LocaleNumber *number, Span *unit)
{
    Span digits;
    *number = (LocaleNumber){0};
    return switch_value(text, &number->value) ||
           (unit_split(text, &digits, unit) && read_local(fields, digits, number));
}

void fields_learn_unit(const Fields *fields, size_t slot)
{
    if (slot == NO_SLOT || fields->units[slot].state != UNIT_UNSEEN)
        return;
    Span text = span_trim(fields_text(fields, slot)), unit = span_of("");
    LocaleNumber number;
    Error none;
    if ((read_local(fields, text, &number) || read_plant_value(fields, text, &number, &unit)) &&
        !is_marker_text(fields, text) && !is_marker_value(fields, number.value) &&
        fabs(number.value) < HUGE_VALUE)
        check_unit(fields, slot, number.value, unit, &none);
}

bool fields_is_plant_value(const Fields *fields, size_t slot)
{
    Span text = span_trim(fields_text(fields, slot)), unit;
    LocaleNumber number;
    return read_plant_value(fields, text, &number, &unit);
}

SELDOM static bool read_unusual(const Fields *fields, size_t slot, double *value, Error *error)
{
    Span text = span_trim(fields_text(fields, slot));
    Span unit = span_of(""), digits, ignored;
    LocaleNumber number;
    *value = NAN;
    if (is_missing_number(text) || is_marker_text(fields, text))
        return true;
    if (read_local(fields, text, &number)) {
        if (span_has_any(text, "CFHh") && unit_split(text, &digits, &ignored)) /* °C, °F, %RH */
            fields_ignore_unit(fields, slot, ignored);
    } else if (!read_plant_value(fields, text, &number, &unit)) {
        return is_unavailable(text) || refuse(fields, slot, why_no_number(fields, text), error);
    }
    if (is_marker_value(fields, number.value))
        return true;
    if (fabs(number.value) >= HUGE_VALUE)
        return refuse(fields, slot, "is infinite or too large; " GIVE_NA, error);
    *value = number.value;
    return (!number.mark || check_mark(fields, slot, &number, error)) &&
           check_unit(fields, slot, *value, unit, error);
}

/* Is a plain number with this text beyond doubt, and does it teach nothing about the mark? */
static inline bool is_routine(const Fields *fields, Span cell)
{
    if (fields->decimal->mark || fields->layout->separator == ',')
        return true;
    if (fields->decimal->guessed == '.')
        return span_count(fields->record, ',') == 0;
    return span_count(cell, '.') == 0;
}

static inline bool read_routine(const Fields *fields, Span text, double *value)
{
    char mark = fields->decimal->mark == ',' ? ',' : '.';
    if (!number_parse_marked(text, mark, value) || fabs(*value) >= HUGE_VALUE ||
        !is_routine(fields, text))
        return false;
    if (is_marker_value(fields, *value))
        *value = NAN;
    return true;
}

bool fields_plain_number(const Fields *fields, Span text, double *value)
{
    return read_routine(fields, text, value);
}

bool fields_number(const Fields *fields, size_t slot, double *value, Error *error)
{
    if (!(has_cell(fields, slot) && read_routine(fields, fields->cells[slot], value)) &&
        !read_routine(fields, fields_text(fields, slot), value))
        return read_unusual(fields, slot, value, error);
    return fields->units[slot].state == UNIT_NONE || isnan(*value) ||
           check_unit(fields, slot, *value, span_of(""), error);
}

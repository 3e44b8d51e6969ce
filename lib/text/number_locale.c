#include "text/number_locale.h"

#include <math.h>

#include "base/memory.h"
#include "text/number.h"
#include "text/scan.h"
#include "text/unicode.h"

enum { LONGEST_NUMBER = 128 };

bool is_missing_word(Span text)
{
    static const char *const words[] = {"", "na", "nan", "null", NULL};
    return text.length <= 4 && is_one_of(text, words);
}

bool is_missing_number(Span text)
{
    static const char *const words[] = {"n/a", "#n/a", "none", "<na>", "nat", "-nan", "+nan", NULL};
    return is_missing_word(text) || is_one_of(text, words);
}

static bool parse_word(Span text, double *value)
{
    static const char *const truth[] = {"true", NULL};
    static const char *const falsehood[] = {"false", NULL};
    static const char *const infinite[] = {"inf", "infinity", NULL};
    *value = is_one_of(text, truth);
    if (*value == 1 || is_one_of(text, falsehood))
        return true;
    *value = span_skip(&text, "-") ? -INFINITY : INFINITY;
    span_skip(&text, "+");
    return is_one_of(text, infinite);
}

/* The ASCII that a character stands for in a number, with ' for any gap between thousands. */
static char plain_character(uint32_t character)
{
    if (character >= 0xff01 && character <= 0xff5e) /* full-width forms */
        character -= 0xfee0;
    switch (character) {
    case 0x2013: /* en dash */
    case 0x2212: /* minus sign */
        return '-';
    case ' ':
    case 0xa0:   /* no-break space */
    case 0x2009: /* thin space */
    case 0x2019: /* apostrophe */
    case 0x202f: /* narrow no-break space */
        return '\'';
    case 'D': /* Fortran's exponent */
    case 'd':
        return 'e';
    default:
        return (char)(character < 0x80 ? character : '?');
    }
}

static bool make_plain(Span text, char *plain, size_t *length)
{
    for (*length = 0; text.length > 0;) {
        uint32_t character;
        size_t used = utf8_next(text, &character);
        if (used == 0 || *length == LONGEST_NUMBER)
            return false;
        bool pads_sign = character == ' ' && *length == 1 && is_among(*plain, "+-");
        if (!pads_sign)
            plain[(*length)++] = plain_character(character);
        text = span_after(text, used);
    }
    return true;
}

/* Reads one to three digits, groups of three behind `gap`, and then what may follow. */
static bool parse_grouped(Span text, char gap, char mark, double *value)
{
    char bare[LONGEST_NUMBER];
    size_t length = 0;
    size_t sign = span_starts(text, "-") || span_starts(text, "+");
    size_t group = leading_digits(span_after(text, sign));
    if (group == 0 || group > 3 || text.text[sign] == '0')
        return false;
    for (size_t i = 0, next_gap = sign + group; i < text.length; i++) {
        if (i != next_gap || text.text[i] != gap)
            bare[length++] = text.text[i];
        else if (leading_digits(span_after(text, i + 1)) == 3)
            next_gap += 4;
        else
            return false;
    }
    return length < text.length && number_parse_marked((Span){bare, length}, mark, value);
}

static bool parse_with(Span text, char mark, LocaleNumber *number)
{
    char other = mark == '.' ? ',' : '.';
    bool marked = span_count(text, mark) > 0;
    *number = (LocaleNumber){.mark = (char)(marked || span_count(text, other) > 0 ? mark : 0)};
    if (mark == ',' && (span_ends(text, ",") || span_starts(text, ",")))
        return false;
    if (number_parse_marked(text, mark, &number->value)) {
        double grouped;
        number->doubtful = marked && is_digit(span_end(text)[-1]) && !span_has_any(text, "eE") &&
                           parse_grouped(text, mark, other, &grouped);
        return true;
    }
    return parse_grouped(text, '\'', mark, &number->value) ||
           parse_grouped(text, other, mark, &number->value);
}

/* Only units that never take a prefix: among 900 W, 1.2 kW would be misread. */
static Span without_ending(Span text)
{
    static const char *const endings[] = {"\u00b0C", "\u00b0F", "%RH", "%rh"};
    while (span_ends(text, "\n") || span_ends(text, "\r"))
        text.length--;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends(text, endings[i]))
            return span_trim((Span){text.text, text.length - strlen(endings[i])});
    return text;
}

bool locale_number(Span text, char mark, LocaleNumber *number)
{
    *number = (LocaleNumber){0};
    text = without_ending(text);
    if (parse_word(text, &number->value))
        return true;
    char bytes[LONGEST_NUMBER];
    Span plain = {bytes, 0};
    if (text.length > LONGEST_NUMBER)
        return number_parse_marked(text, (char)(mark ? mark : '.'), &number->value);
    if (!make_plain(text, bytes, &plain.length))
        return false;
    if (mark) {
        bool read = parse_with(plain, mark, number);
        number->doubtful = false;
        return read;
    }
    /* A lone comma is tried as a decimal mark before it is tried between thousands. */
    if (span_count(plain, ',') == 1 && parse_with(plain, ',', number))
        return true;
    return parse_with(plain, '.', number) || parse_with(plain, ',', number);
}

char cells_decimal_mark(Cells cells, char *likely)
{
    char sure = 0;
    *likely = 0;
    if (!span_has_any(cells.rest, ".,"))
        return 0;
    /* Among decimal commas a point may be a time's; between commas, a comma may be a list's. */
    char stronger = cells.separator == ',' ? '.' : ',';
    for (Span cell; sure != stronger && cells_next(&cells, &cell);) {
        LocaleNumber number;
        if (!locale_number(span_trim(cell_inside(cell)), 0, &number) || !number.mark)
            continue;
        if (!number.doubtful)
            sure = number.mark;
        else if (number.mark == '.' || cells.separator != ',')
            *likely = number.mark;
    }
    if (sure)
        *likely = sure;
    return sure;
}

#include "text/times_format.h"

#include <inttypes.h>
#include <time.h>

#include "base/memory.h"
#include "text/number.h"
#include "text/scan.h"

#define DIRECTIVES "YymdejbBhaAHkIlMSpfzZs"
#define CLOCK_DIRECTIVES "HkIlMSp"

enum { YEAR_IF_NONE = 2000 }; /* a leap year, so that every day is a date */

/* Walks a format, with directives such as %T spelled out. */
typedef struct {
    const char *rest;
    const char *inner; /* what is left of such a directive */
    char directive;    /* or 0 for `literal` */
    char literal;
} Steps;

static const char *spelled_out(char directive)
{
    static const char *const meanings[] = {
        "F%Y-%m-%d", "T%H:%M:%S", "X%H:%M:%S",    "R%H:%M", "D%m/%d/%y",
        "x%m/%d/%y", "n ",        "r%I:%M:%S %p", "t ",     "c%a %b %e %H:%M:%S %Y"};
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (meanings[i][0] == directive)
            return meanings[i] + 1;
    return NULL;
}

static bool next_step(Steps *steps)
{
    for (;;) {
        const char **at = steps->inner && *steps->inner ? &steps->inner : &steps->rest;
        if (!**at)
            return false;
        steps->directive = 0;
        steps->literal = *(*at)++;
        if (steps->literal != '%')
            return true;
        *at += is_among(**at, "-:"); /* as in %-d and %:z, which read as %d and %z do */
        char letter = (char)(**at ? *(*at)++ : '?');
        const char *meaning = spelled_out(letter);
        if (!meaning) {
            steps->directive = (char)(letter == '%' ? 0 : letter);
            return true;
        }
        steps->inner = meaning;
    }
}

static bool has_directive(const char *format, const char *among)
{
    for (Steps steps = {.rest = format}; next_step(&steps);)
        if (is_among(steps.directive, among))
            return true;
    return false;
}

bool time_format_check(const char *format, Error *error)
{
    bool known = has_directive(format, DIRECTIVES);
    for (Steps steps = {.rest = format}; known && next_step(&steps);)
        known = !steps.directive || is_among(steps.directive, DIRECTIVES);
    if (!known)
        return FAIL_USAGE(error,
                          "%s will not do; give one such as '%%d/%%m/%%Y %%H:%%M', with the "
                          "directives that esn-time(5) lists",
                          QUOTED(format));
    return !has_directive(format, "Il") || has_directive(format, "p") ||
           FAIL_USAGE(error, "%%I counts to 12 only; add %%p for AM and PM, or use %%H");
}

typedef struct {
    CivilDate date;
    int day_of_year; /* from 1, or 0 */
    int hour, minute, second;
    bool twelve_hours, afternoon;
} Parts;

static bool take_field(Span *text, char directive, Parts *parts)
{
    char field[16] = {0};
    bool is_name = is_among(directive, "bBhaA");
    size_t width = directive == 'Y' ? 4 : directive == 'j' ? 3 : 2;
    span_skip_blanks(text);
    size_t length =
        is_name ? min_size(text->length, sizeof field - 1) : min_size(leading_digits(*text), width);
    if (length == 0 || (is_name && !is_letter(*text->text)) ||
        (is_among(directive, "Yy") && length < width))
        return false;
    memcpy(field, text->text, length);
    directive = (char)(directive == 'k' ? 'H' : directive == 'l' ? 'I' : directive);
    struct tm found = {0};
    const char *end = strptime(field, (char[]){'%', directive, '\0'}, &found);
    if (!end || (!is_name && *end) || found.tm_sec > 60)
        return false;
    *text = span_after(*text, (size_t)(end - field));
    if (is_among(directive, "Yy"))
        parts->date.year = found.tm_year + 1900;
    else if (is_among(directive, "mbBh"))
        parts->date.month = found.tm_mon + 1;
    else if (is_among(directive, "de"))
        parts->date.day = found.tm_mday;
    else if (directive == 'j')
        parts->day_of_year = found.tm_yday + 1;
    else if (is_among(directive, "HI"))
        parts->hour = found.tm_hour;
    else if (directive == 'M')
        parts->minute = found.tm_min;
    else if (directive == 'S')
        parts->second = found.tm_sec;
    parts->twelve_hours |= directive == 'I';
    return true;
}

static bool take_epoch(Span *text, Parts *parts, WrittenTime *time)
{
    Span digits = {text->text, leading_digits(*text)};
    uint64_t count;
    if (digits.length > 11 || !number_parse_integer(digits, &count))
        return false;
    *text = span_after(*text, digits.length);
    *parts = (Parts){civil_date((int64_t)(count / SECONDS_PER_DAY)),
                     .second = (int)(count % SECONDS_PER_DAY)};
    time->has_offset = true;
    return true;
}

static bool take_step(Span *text, const Steps *step, Parts *parts, WrittenTime *time)
{
    size_t before = text->length;
    switch (step->directive) {
    case 0:
        if (!is_blank(step->literal))
            return span_skip(text, (char[]){step->literal, '\0'});
        span_skip_blanks(text);
        return true;
    case 'p':
        return time_take_half_day(text, &parts->afternoon);
    case 'f':
        return time_take_fraction(text, time);
    case 's':
        return take_epoch(text, parts, time);
    case 'z':
    case 'Z': {
        WrittenTime ignored = {0}; /* a name after an offset */
        bool named_again = time->has_offset && step->directive == 'Z';
        return time_take_zone(text, named_again ? &ignored : time) && text->length < before;
    }
    default:
        return is_among(step->directive, DIRECTIVES) && take_field(text, step->directive, parts);
    }
}

bool time_format_parse(const char *format, Span text, WrittenTime *time)
{
    Parts parts = {.date = {YEAR_IF_NONE, 1, 1}};
    for (Steps steps = {.rest = format}; next_step(&steps);)
        if (!take_step(&text, &steps, &parts, time))
            return false;
    if (parts.twelve_hours || (parts.afternoon && parts.hour < 12))
        parts.hour = parts.hour % 12 + 12 * parts.afternoon;
    time->has_clock = has_directive(format, CLOCK_DIRECTIVES "s");
    time->clock = parts.hour * SECONDS_PER_HOUR + parts.minute * 60 + parts.second;
    int *days = &time->days[ORDER_UNKNOWN];
    if (parts.day_of_year == 0)
        return text.length == 0 && civil_days(parts.date, days);
    if (text.length > 0 || !civil_days((CivilDate){parts.date.year, 1, 1}, days))
        return false;
    *days += parts.day_of_year - 1;
    return civil_date(*days).year == parts.date.year;
}

static struct tm broken_down(int64_t local)
{
    int64_t days = floor_divide(local, SECONDS_PER_DAY);
    int clock = (int)floor_modulo(local, SECONDS_PER_DAY);
    CivilDate date = civil_date(days);
    int new_year = (int)days;
    (void)civil_days((CivilDate){date.year, 1, 1}, &new_year);
    return (struct tm){.tm_year = date.year - 1900,
                       .tm_mon = date.month - 1,
                       .tm_mday = date.day,
                       .tm_yday = (int)days - new_year,
                       .tm_wday = (civil_weekday(days) + 1) % 7,
                       .tm_hour = clock / SECONDS_PER_HOUR,
                       .tm_min = clock / 60 % 60,
                       .tm_sec = clock % 60};
}

static void add_field(Buffer *out, char directive, const struct tm *parts)
{
    char field[32];
    char format[] = {'%', (char)(directive == 'k' ? 'H' : directive == 'l' ? 'I' : directive), 0};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    buffer_add(out, field, strftime(field, sizeof field, format, parts));
#pragma GCC diagnostic pop
}

size_t time_format_add(Buffer *out, const char *format, int64_t micros, int32_t offset)
{
    int64_t utc = floor_divide(micros, MICROS_PER_SECOND);
    struct tm parts = broken_down(utc + offset);
    size_t start = out->length;
    size_t date_end = start;
    bool in_clock = false;
    for (Steps steps = {.rest = format}; next_step(&steps);) {
        in_clock |= is_among(steps.directive, CLOCK_DIRECTIVES);
        if (!in_clock && !steps.directive && is_blank(steps.literal))
            date_end = out->length;
        if (!steps.directive)
            buffer_add_char(out, steps.literal);
        else if (steps.directive == 'Y')
            buffer_printf(out, "%04d", parts.tm_year + 1900);
        else if (steps.directive == 'f')
            buffer_printf(out, "%06" PRId64, floor_modulo(micros, MICROS_PER_SECOND));
        else if (steps.directive == 's')
            buffer_printf(out, "%" PRId64, utc);
        else if (steps.directive == 'Z' && offset == 0)
            buffer_add_text(out, "UTC");
        else if (is_among(steps.directive, "zZ"))
            buffer_printf(out, "%c%02d%02d", offset < 0 ? '-' : '+', abs(offset) / SECONDS_PER_HOUR,
                          abs(offset) / 60 % 60);
        else if (is_among(steps.directive, DIRECTIVES))
            add_field(out, steps.directive, &parts);
    }
    return date_end - start;
}

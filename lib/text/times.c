#include "text/times.h"

#include <math.h>

#include "text/number.h"
#include "text/scan.h"

/* Takes from `least` to `most` digits. */
static bool take_digits(Span *text, size_t least, size_t most, int *value)
{
    size_t count = 0;
    for (*value = 0; count < most && count < text->length && is_digit(text->text[count]); count++)
        *value = *value * 10 + (text->text[count] - '0');
    *text = span_after(*text, count);
    return count >= least;
}

static bool count_days(int year, int month, int day, int *days)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (year < 1 || month < 1 || month > 12 || day < 1 ||
        day > before[month] - before[month - 1] + (leap && month == 2))
        return false;
    int past = year - 1;
    int from_year_one = past * 365 + past / 4 - past / 100 + past / 400;
    *days = from_year_one - 719162 + before[month - 1] + (leap && month > 2) + day - 1;
    return true;
}

/* In English, whole or cut to three letters. */
static bool take_month(Span *text, int *month)
{
    static const char *const names[][3] = {{"jan", "january"},
                                           {"feb", "february"},
                                           {"mar", "march"},
                                           {"apr", "april"},
                                           {"may"},
                                           {"jun", "june"},
                                           {"jul", "july"},
                                           {"aug", "august"},
                                           {"sep", "september"},
                                           {"oct", "october"},
                                           {"nov", "november"},
                                           {"dec", "december"}};
    Span word = {text->text, 0};
    while (word.length < text->length && is_letter(word.text[word.length]))
        word.length++;
    for (*month = 1; *month <= 12; ++*month) {
        if (is_one_of(word, names[*month - 1])) {
            *text = span_after(*text, word.length);
            return true;
        }
    }
    return false;
}

static bool take_gap(Span *text)
{
    return span_skip(text, ", ") || span_skip(text, " ") || span_skip(text, "-") ||
           span_skip(text, "/");
}

/* 2024-01-31, 2024/01/31, 20240131, 31.01.2024, 31 Jan 2024 or Jan 31, 2024. */
static bool take_date(Span *text, int *days)
{
    int year = 0;
    int month = 0;
    int day = 0;
    bool read;
    size_t lead = leading_digits(*text);
    if (lead >= 8) {
        read = take_digits(text, 4, 4, &year) && take_digits(text, 2, 2, &month) &&
               take_digits(text, 2, 2, &day);
    } else if (lead == 4) {
        const char *mark = span_starts(span_after(*text, lead), "/")   ? "/"
                           : span_starts(span_after(*text, lead), ".") ? "."
                                                                       : "-";
        read = take_digits(text, 4, 4, &year) && span_skip(text, mark) &&
               take_digits(text, 1, 2, &month) && span_skip(text, mark) &&
               take_digits(text, 1, 2, &day);
    } else if (lead == 0) {
        read = take_month(text, &month) && take_gap(text) && take_digits(text, 1, 2, &day) &&
               take_gap(text) && take_digits(text, 4, 4, &year);
    } else if (!span_starts(span_after(*text, lead), ".")) {
        read = take_digits(text, 1, 2, &day) && take_gap(text) && take_month(text, &month) &&
               take_gap(text) && take_digits(text, 4, 4, &year);
    } else {
        read = take_digits(text, 1, 2, &day) && span_skip(text, ".") &&
               take_digits(text, 1, 2, &month) && span_skip(text, ".") &&
               take_digits(text, 4, 4, &year);
    }
    return read && count_days(year, month, day, days);
}

/* Two digits, if any come next, with or without a colon before them. */
static bool take_sixtieths(Span *text, int most, int *value)
{
    *value = 0;
    if (!span_skip(text, ":") && leading_digits(*text) == 0)
        return true;
    return take_digits(text, 2, 2, value) && *value <= most;
}

static bool take_half_day(Span *text, int *hour)
{
    Span rest = span_trim(*text);
    bool afternoon = span_skip(&rest, "PM") || span_skip(&rest, "pm");
    if (!afternoon && !span_skip(&rest, "AM") && !span_skip(&rest, "am"))
        return true;
    *text = rest;
    bool valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + 12 * afternoon;
    return valid;
}

static bool take_clock(Span *text, int *seconds, double *fraction)
{
    int hour;
    int minute;
    int second;
    if (!take_digits(text, 1, 2, &hour) || !take_sixtieths(text, 59, &minute))
        return false;
    size_t before_seconds = text->length;
    if (!take_sixtieths(text, 60, &second))
        return false;
    if (text->length < before_seconds && (span_starts(*text, ".") || span_starts(*text, ","))) {
        Span digits = {text->text, 1 + leading_digits(span_after(*text, 1))};
        if (!number_parse_marked(digits, *digits.text, fraction))
            return false;
        *text = span_after(*text, digits.length);
    }
    if (!take_half_day(text, &hour))
        return false;
    *seconds = hour * 3600 + minute * 60 + second;
    return hour < 24 || *seconds == 24 * 3600;
}

static bool take_zone(Span *text, int *offset)
{
    *offset = 0;
    span_skip(text, " ");
    if (span_skip(text, "Z") || span_skip(text, "z"))
        return true;
    if (!span_skip(text, "UTC"))
        span_skip(text, "GMT");
    bool west = span_skip(text, "-");
    if (!west && !span_skip(text, "+"))
        return true;
    int hour;
    int minute;
    if (!take_digits(text, 1, 2, &hour) || hour > 23 || !take_sixtieths(text, 59, &minute))
        return false;
    *offset = (hour * 3600 + minute * 60) * (west ? -1 : 1);
    return true;
}

/* Digits alone are an epoch time, but for those such as 202401311200 that are no likely one. */
static bool may_be_date(Span text)
{
    if (leading_digits(text) < text.length)
        return true;
    return (text.length == 12 || text.length == 14) &&
           (span_starts(text, "19") || span_starts(text, "20"));
}

static bool parse_date(Span text, double *seconds)
{
    int days;
    int clock = 0;
    int offset;
    double fraction = 0;
    if (!take_date(&text, &days))
        return false;
    bool has_clock = span_skip(&text, "T") || span_skip(&text, "t");
    text = span_trim(text);
    if ((has_clock || leading_digits(text) > 0) && !take_clock(&text, &clock, &fraction))
        return false;
    if (!take_zone(&text, &offset))
        return false;
    *seconds = (double)days * 86400 + (clock - offset) + fraction;
    return text.length == 0;
}

bool time_parse(Span text, double *seconds)
{
    return may_be_date(text) && parse_date(text, seconds);
}

static bool speaks_of_dates(Span name)
{
    static const char *const words[] = {"date", "datum", "yyyymmdd", "yyyymmddhh", NULL};
    const char *start = span_end(name);
    while (start > name.text && is_letter(start[-1]))
        start--;
    return is_one_of(span_between(start, span_end(name)), words);
}

bool time_parse_short(Span text, const char *column, double *seconds)
{
    bool early = text.length == 8 && span_starts(text, "18");
    return (text.length == 8 || text.length == 10) &&
           (early || span_starts(text, "19") || span_starts(text, "20")) &&
           speaks_of_dates(span_of(column)) && parse_date(text, seconds);
}

double time_from_epoch(double count)
{
    double size = fabs(count);
    return count / (size < 1e11 ? 1 : size < 1e14 ? 1e3 : size < 1e17 ? 1e6 : 1e9);
}

bool looks_like_time(Span text)
{
    size_t lead = leading_digits(text);
    if (lead == 0 || lead + 2 >= text.length)
        return false;
    for (size_t i = lead; i < text.length; i++)
        if (!is_digit(text.text[i]) && !is_among(text.text[i], "-/.:,+ TZAPMUCG"))
            return false;
    char mark = text.text[lead];
    Span rest = span_after(text, lead + 1);
    size_t second = leading_digits(rest);
    if (mark == ':' || mark == 'T')
        return second >= 2;
    return second > 0 && second + 1 < rest.length && rest.text[second] == mark &&
           is_among(mark, "-/.");
}

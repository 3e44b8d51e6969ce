#include "text/times.h"

#include "text/number.h"
#include "text/scan.h"

/* Takes from `least` to `most` digits. */
static inline bool take_digits(Span *text, size_t least, size_t most, int *value)
{
    size_t count = 0;
    for (*value = 0; count < most && count < text->length && is_digit(text->text[count]); count++)
        *value = *value * 10 + (text->text[count] - '0');
    *text = span_after(*text, count);
    return count >= least;
}

static Span leading_word(Span text)
{
    Span word = {text.text, 0};
    while (word.length < text.length && is_letter(word.text[word.length]))
        word.length++;
    return word;
}

/* In English, whole or cut short. */
static bool take_month(Span *text, int *month)
{
    static const char *const names[][4] = {{"jan", "january"},
                                           {"feb", "february"},
                                           {"mar", "march"},
                                           {"apr", "april"},
                                           {"may"},
                                           {"jun", "june"},
                                           {"jul", "july"},
                                           {"aug", "august"},
                                           {"sep", "sept", "september"},
                                           {"oct", "october"},
                                           {"nov", "november"},
                                           {"dec", "december"}};
    Span word = leading_word(*text);
    for (*month = 1; *month <= 12; ++*month) {
        if (is_one_of(word, names[*month - 1])) {
            *text = span_after(*text, word.length);
            return true;
        }
    }
    return false;
}

static void skip_weekday(Span *text)
{
    static const char *const names[] = {"mon",       "monday",   "tue",      "tuesday", "wed",
                                        "wednesday", "thu",      "thursday", "fri",     "friday",
                                        "sat",       "saturday", "sun",      "sunday",  NULL};
    Span word = leading_word(*text);
    if (word.length > 0 && is_one_of(word, names)) {
        *text = span_after(*text, word.length);
        span_skip_any(text, ", ");
    }
}

/* Two digits, if any come next, with or without a colon before them. */
static inline bool take_sixtieths(Span *text, int most, int *value)
{
    *value = 0;
    if (!span_skip(text, ":") && (text->length == 0 || !is_digit(*text->text)))
        return true;
    return take_digits(text, 2, 2, value) && *value <= most;
}

bool time_take_fraction(Span *text, WrittenTime *time)
{
    size_t count = leading_digits(*text);
    char number[64] = "0.";
    size_t kept = count < sizeof number - 2 ? count : sizeof number - 2;
    memcpy(number + 2, text->text, kept);
    time->micros = 0;
    for (size_t i = 0; i < 6; i++)
        time->micros = time->micros * 10 + (i < count ? text->text[i] - '0' : 0);
    *text = span_after(*text, count);
    time->fraction = (double)time->micros / MICROS_PER_SECOND;
    return count > 6 ? number_parse((Span){number, 2 + kept}, &time->fraction) : count > 0;
}

bool time_take_half_day(Span *text, bool *afternoon)
{
    Span rest = span_trim(*text);
    span_skip(&rest, "\xe2\x80\xaf"); /* the narrow space of browsers and phones */
    if (rest.length == 0 || !is_among(*rest.text, "AaPp"))
        return false;
    *afternoon = lower_case(*rest.text) == 'p';
    rest = span_after(rest, 1);
    if (rest.length > 0 && !span_skip(&rest, "M") && !span_skip(&rest, "m") &&
        !span_skip(&rest, ".m.") && !span_skip(&rest, ".M."))
        return false;
    *text = rest;
    return true;
}

/* 13:45:00.25, 134500 or 13.45.00. With one point, 13.45 could be a fraction of an hour. */
static bool take_clock(Span *text, WrittenTime *time)
{
    int hour;
    int minute;
    int second;
    if (!take_digits(text, 1, 2, &hour))
        return false;
    bool points = span_skip(text, ".");
    if (!take_sixtieths(text, 59, &minute) || (points && !span_skip(text, ".")))
        return false;
    size_t before_seconds = text->length;
    if (!take_sixtieths(text, 60, &second))
        return false;
    bool has_seconds = text->length < before_seconds;
    if ((points && !has_seconds) ||
        (has_seconds && (span_skip(text, ".") || span_skip(text, ",")) &&
         !time_take_fraction(text, time)))
        return false;
    bool afternoon;
    if (text->length > 0 && *text->text != 'Z' && time_take_half_day(text, &afternoon)) {
        if (hour < 1 || hour > 12)
            return false;
        hour = hour % 12 + 12 * afternoon;
    }
    time->has_clock = true;
    time->clock = hour * SECONDS_PER_HOUR + minute * 60 + second;
    return hour < 24 || time->clock == SECONDS_PER_DAY;
}

bool time_take_zone(Span *text, WrittenTime *time)
{
    /* mosquitto_sub writes a local time, a Z, and then its offset. */
    time->has_offset = span_skip(text, "Z") || span_skip(text, "z") || span_skip(text, "UTC") ||
                       span_skip(text, "GMT");
    bool west = span_skip(text, "-");
    if (west || span_skip(text, "+")) {
        int hour;
        int minute;
        if (!take_digits(text, 1, 2, &hour) || hour > 23 || !take_sixtieths(text, 59, &minute))
            return false;
        time->has_offset = true;
        time->offset = (hour * SECONDS_PER_HOUR + minute * 60) * (west ? -1 : 1);
    } else if (!time->has_offset && leading_word(*text).length > 1) {
        time->abbreviation = leading_word(*text);
        *text = span_after(*text, time->abbreviation.length);
    }
    return true;
}

/* Go, JavaScript and Java name the zone after its offset, which has said it all. */
static bool is_zone_remark(Span text)
{
    return (span_starts(text, " (") && span_ends(text, ")")) ||
           (span_starts(text, "[") && span_ends(text, "]")) ||
           (span_skip(&text, " ") && leading_word(text).length == text.length &&
            !time_take_half_day(&text, &(bool){false}));
}

static bool take_last_zone(Span text, WrittenTime *time)
{
    if (text.length == 0)
        return true;
    span_skip(&text, " ");
    return time_take_zone(&text, time) &&
           (text.length == 0 || (time->has_offset && is_zone_remark(text)));
}

static bool set_date(WrittenTime *time, int year, int month, int day)
{
    return civil_days((CivilDate){year, month, day}, &time->days[ORDER_UNKNOWN]);
}

/* As POSIX has it: 1969 to 2068. */
static int full_year(int two_digits)
{
    return two_digits + (two_digits < 69 ? 2000 : 1900);
}

static bool take_year(Span *text, int *year, bool *is_short)
{
    *is_short = leading_digits(*text) == 2;
    return take_digits(text, *is_short ? 2 : 4, 4, year);
}

static void try_order(WrittenTime *time, DateOrder order, CivilDate date)
{
    if (civil_days(date, &time->days[order]))
        time->orders |= ORDER_BIT(order);
}

/* 31/01/2024, 1-31-24 or 31.01.2024. */
static bool take_numbers(Span *text, const char *mark, DateOrder given, WrittenTime *time)
{
    int first;
    int second;
    int third;
    bool is_short;
    bool may_be_year = leading_digits(*text) == 2;
    if (!take_digits(text, 1, 2, &first) || !span_skip(text, mark) ||
        !take_digits(text, 1, 2, &second) || !span_skip(text, mark) ||
        !take_year(text, &third, &is_short))
        return false;
    int year = is_short ? full_year(third) : third;
    if (*mark == '.' && !given)
        return set_date(time, year, second, first);
    try_order(time, ORDER_DMY, (CivilDate){year, second, first});
    try_order(time, ORDER_MDY, (CivilDate){year, first, second});
    if (is_short && may_be_year)
        try_order(time, ORDER_YMD, (CivilDate){full_year(first), second, third});
    return time->orders != 0;
}

static void skip_gap(Span *text)
{
    span_skip_any(text, ",-/. ");
}

/* 31 Jan 2024, Jan 31, 2024, or ctime's Jan 31 13:45:00 2024, with any zone before its year. */
static bool take_words(Span *text, DateOrder given, WrittenTime *time)
{
    int year;
    int month;
    int day;
    bool day_first = take_digits(text, 1, 2, &day);
    if (day_first)
        skip_gap(text);
    if (!take_month(text, &month))
        return false;
    skip_gap(text);
    if (!day_first && (leading_digits(*text) > 2 || !take_digits(text, 1, 2, &day)))
        return false;
    skip_gap(text);
    size_t lead = leading_digits(*text);
    if (lead <= 2 && span_starts(span_after(*text, lead), ":")) {
        if (!take_clock(text, time) || !span_skip(text, " ") || !time_take_zone(text, time))
            return false;
        span_skip(text, " ");
    }
    bool is_short;
    if (!take_year(text, &year, &is_short))
        return false;
    if (is_short && day_first && given == ORDER_YMD)
        return set_date(time, full_year(day), month, year);
    return set_date(time, is_short ? full_year(year) : year, month, day);
}

static bool take_date(Span *text, DateOrder given, WrittenTime *time)
{
    int year;
    int month;
    int day;
    size_t lead = leading_digits(*text);
    if (lead >= 8)
        return take_digits(text, 4, 4, &year) && take_digits(text, 2, 2, &month) &&
               take_digits(text, 2, 2, &day) && set_date(time, year, month, day);
    Span rest = span_after(*text, lead);
    if (lead == 0 || rest.length < 2 || !is_among(*rest.text, "-/."))
        return take_words(text, given, time);
    const char mark[] = {*rest.text, '\0'};
    if (lead == 4)
        return take_digits(text, 4, 4, &year) && span_skip(text, mark) &&
               (take_digits(text, 1, 2, &month) || take_month(text, &month)) &&
               span_skip(text, mark) && take_digits(text, 1, 2, &day) &&
               set_date(time, year, month, day);
    return is_digit(rest.text[1]) ? take_numbers(text, mark, given, time)
                                  : take_words(text, given, time);
}

bool time_parse(Span text, DateOrder given, WrittenTime *time)
{
    skip_weekday(&text);
    if (!take_date(&text, given, time))
        return false;
    if (time->has_clock) /* it came before the year */
        return text.length == 0 ||
               (!time->has_offset && !time->abbreviation.length && take_last_zone(text, time));
    bool has_clock = span_skip(&text, "T") || span_skip(&text, "t") || span_skip(&text, ":") ||
                     span_skip(&text, "_") || span_skip(&text, ", ") || span_skip(&text, " - ");
    if (text.length > 0 && !is_digit(*text.text))
        text = span_trim(text);
    has_clock = has_clock || (text.length > 0 && is_digit(*text.text));
    if (!has_clock && time->orders) /* in 31-01-2024-13:45, no offset follows the date */
        return text.length == 0;
    return (!has_clock || take_clock(&text, time)) && take_last_zone(text, time);
}

bool time_parse_clock(Span text, WrittenTime *time)
{
    /* 0015 could be a quarter past midnight, or 15 o'clock. */
    return leading_digits(text) <= 2 && take_clock(&text, time) && take_last_zone(text, time);
}

bool time_name_is_date(const char *column)
{
    static const char *const words[] = {"date", "datum", "yyyymmdd", "yyyymmddhh", NULL};
    Span name = span_of(column);
    const char *start = span_end(name);
    while (start > name.text && is_letter(start[-1]))
        start--;
    return is_one_of(span_between(start, span_end(name)), words);
}

bool time_may_be_date(Span text, bool in_date_column)
{
    bool recent = span_starts(text, "19") || span_starts(text, "20");
    if (recent && (text.length == 12 || text.length == 14 || (in_date_column && text.length == 10)))
        return true;
    if (in_date_column && text.length == 8 && (recent || span_starts(text, "18")))
        return true;
    return leading_digits(text) < text.length;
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

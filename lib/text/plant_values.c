#include "text/plant_values.h"

#include "text/scan.h"

bool switch_value(Span text, double *value)
{
    static const char *const on[] = {"on", "yes", NULL};
    static const char *const off[] = {"off", "no", NULL};
    bool is_on = is_one_of(text, on);
    if (!is_on && !is_one_of(text, off))
        return false;
    *value = is_on;
    return true;
}

static bool is_symbol(Span text)
{
    static const char *const symbols[] = {
        /* electricity, light and radiation */
        "wh", "wp", "va", "vah", "var", "varh", "ah", "vac", "vdc", "hz", "ohm", "ohms", "\u03a9",
        "\u2126", "lx", "lux", "lm", "cd", "sv", "gy", "bq", "db", "dba", "db(a)", "dbm", "lqi",
        /* pressure, force and heat */
        "pa", "bar", "barg", "psi", "psig", "atm", "torr", "mmhg", "inhg", "nm", "cal", "btu", "hp",
        "\u2103", "\u2109", "degc", "degf",
        /* length, volume, mass and speed */
        "in", "ft", "yd", "mi", "gal", "lb", "lbs", "oz", "mph", "kph", "kmh", "kn", "kt", "kts",
        "rpm", "gpm", "lpm", "cfm", "cfs", "deg", "rad",
        /* time, shares, counts and money */
        "sec", "min", "hr", "day", "days", "ppm", "ppb", "mol", "ph", "ntu", "rh", "\u2030", "bpm",
        "cpm", "ib", "bit", "bps", "$", "\u20ac", "\u00a3", "eur", "usd", NULL};
    return text.length == 1 && is_letter(*text.text) ? is_among(*text.text, "ABCFJKLNSVWghlmst")
                                                     : is_one_of(text, symbols);
}

/* Such as kW, m3, % or °C. */
static bool is_factor(Span text)
{
    if (span_ends(text, "2") || span_ends(text, "3"))
        text.length--;
    else if (span_ends(text, "\u00b2") || span_ends(text, "\u00b3"))
        text.length -= 2;
    if (span_skip(&text, "%") || span_skip(&text, "\u00b0") || span_skip(&text, "\u00ba")) {
        static const char *const kinds[] = {"", "c", "f", "k", "h", "rh", "vol", NULL};
        return is_one_of(span_trim(text), kinds);
    }
    if (text.length == 0 || is_symbol(text))
        return text.length > 0;
    if (is_among(*text.text, "kKMGThdcmun"))
        return is_symbol(span_after(text, 1));
    return (span_skip(&text, "\u00b5") || span_skip(&text, "\u03bc")) && is_symbol(text);
}

static bool is_unit(Span text)
{
    for (;;) {
        const char *stroke = memchr(text.text, '/', text.length);
        if (!stroke)
            return is_factor(text);
        if (!is_factor(span_between(text.text, stroke)))
            return false;
        text = span_between(stroke + 1, span_end(text));
    }
}

bool unit_split(Span text, Span *number, Span *unit)
{
    for (size_t length = text.length; length-- > 1 && text.length - length <= LONGEST_UNIT;) {
        if (!is_digit(text.text[length - 1]))
            continue;
        *number = (Span){text.text, length};
        *unit = span_trim(span_after(text, length));
        span_skip(unit, "\u202f"); /* narrow no-break space */
        if (is_unit(*unit))
            return true;
    }
    return false;
}

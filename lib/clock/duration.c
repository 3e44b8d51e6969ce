#include "clock/duration.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/memory.h"
#include "clock/civil.h"

/* Rising as far as days, and then those that are only read. */
static const struct {
    const char *suffix;
    double seconds;
} units[] = {{"us", 1e-6}, {"ms", 1e-3},  {"s", 1},    {"m", 60}, {"h", 3600},
             {"d", 86400}, {"w", 604800}, {"min", 60}, {"", 1}};
enum { UNIT_DAYS = 5 };

bool duration_parse(Span text, double *seconds)
{
    char copy[128] = {0};
    if (text.length == 0 || text.length >= sizeof copy || memchr(text.text, '\0', text.length))
        return false;
    memcpy(copy, text.text, text.length);
    char *suffix;
    double count = strtod(copy, &suffix);
    if (suffix == copy || suffix != copy + strspn(copy, "0123456789."))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(suffix, units[i].suffix) == 0) {
            *seconds = count * units[i].seconds;
            return *seconds < 1e18;
        }
    }
    return false;
}

bool duration_parse_step(Span text, double *seconds)
{
    return duration_parse(text, seconds) && *seconds >= 1e-6 && text.text[text.length - 1] != 'M';
}

int64_t duration_micros(double seconds)
{
    double most = (double)MOST_MICROS;
    return (int64_t)fmax(-most, fmin(most, round(seconds * MICROS_PER_SECOND)));
}

DurationText duration_text(int64_t micros)
{
    size_t unit = UNIT_DAYS;
    while (micros % duration_micros(units[unit].seconds) != 0)
        unit--;
    DurationText out;
    (void)snprintf(out.text, sizeof out.text, "%" PRId64 "%s",
                   micros / duration_micros(units[unit].seconds),
                   micros == 0 ? "s" : units[unit].suffix);
    return out;
}

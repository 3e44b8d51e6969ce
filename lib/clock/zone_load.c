/* Makes a zone's table by asking libc, which takes any name that it does not know for UTC. */
#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "clock/civil.h"
#include "clock/zone.h"

#define YEAR_1840 INT64_C(-4102444800) /* before any zone's first change */
#define YEAR_1971 INT64_C(31536000)    /* glibc applies a POSIX rule to no year before 1970 */
#define YEAR_2200 INT64_C(7258118400)

#define SIXTIETHS "(:[0-5][0-9]){0,2}"
#define RULE_NAME "([A-Za-z]{3,6}|<[-+0-9A-Za-z]{3,6}>)"
#define RULE_OFFSET "[-+]?([01]?[0-9]|2[0-2])" SIXTIETHS
#define RULE_DAY                                                                                   \
    "(M([1-9]|1[0-2])\\.[1-5]\\.[0-6]|J?([1-9][0-9]?|[12][0-9]{2}|3[0-5][0-9]|36[0-5]))"
#define RULE_CHANGE "," RULE_DAY "(/-?1?[0-9]{1,2}" SIXTIETHS ")?"
#define POSIX_RULE                                                                                 \
    "^" RULE_NAME RULE_OFFSET "(" RULE_NAME "(" RULE_OFFSET ")?" RULE_CHANGE RULE_CHANGE ")?$"

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool is_zone_file(const char *path)
{
    char magic[4];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool is = read(fd, magic, sizeof magic) == sizeof magic && memcmp(magic, "TZif", 4) == 0;
    (void)close(fd);
    return is;
}

/* Gives the value of TZ that means `name`. */
static bool find_setting(const char *name, Buffer *setting, Error *error)
{
    if (matches(name, "^(UTC|GMT)[-+]?0*[1-9]"))
        return FAIL_USAGE(error,
                          "%s is west of Greenwich to some programs and east to others; give an "
                          "offset alone, such as +01:00 for Berlin's winter",
                          QUOTED(name));
    if (matches(name, "^(UTC|GMT|Z)$")) {
        buffer_printf(setting, "UTC0");
        return true;
    }
    if (matches(name, "^[-+]([0-9]|([01][0-9]|2[0-3])(:?[0-5][0-9])?|[0-9]:[0-5][0-9])$")) {
        bool compact = strlen(name) == 5 && !strchr(name, ':');
        buffer_printf(setting, "<+00>%c%.*s%s%s", *name == '+' ? '-' : '+', compact ? 2 : 5,
                      name + 1, compact ? ":" : "", compact ? name + 3 : "");
        return true;
    }
    const char *folder = getenv("TZDIR");
    folder = folder && *folder ? folder : "/usr/share/zoneinfo";
    buffer_printf(setting, ":%s/%s", *name == '/' ? "" : folder, name);
    if (setting->failed || is_zone_file(setting->data + 1))
        return true;
    setting->length = 0;
    buffer_printf(setting, "%s", name);
    return matches(name, POSIX_RULE) ||
           FAIL_USAGE(error,
                      "%s is not a zone in %s; give one such as Europe/Berlin (from the package "
                      "tzdata), an offset such as +01:00, or a POSIX rule",
                      QUOTED(name), folder);
}

static ZonePeriod period_from(int64_t utc)
{
    ZonePeriod period = {.start = utc};
    struct tm parts;
    if (localtime_r(&(time_t){utc}, &parts)) {
        period.offset = (int32_t)parts.tm_gmtoff;
        memcpy(period.abbreviation, parts.tm_zone, strnlen(parts.tm_zone, ABBREVIATION_BYTES - 1));
    }
    return period;
}

static bool still_holds(const ZonePeriod *period, int64_t utc)
{
    ZonePeriod then = period_from(utc);
    return then.offset == period->offset && strcmp(then.abbreviation, period->abbreviation) == 0;
}

/* No zone has changed and changed back within a day, so each day is tried, and then halved. */
static bool list_periods(Zone *zone, int64_t from, Error *error)
{
    ZonePeriod *last = zone->periods;
    *last = period_from(from);
    for (int64_t at = from; at < YEAR_2200;) {
        int64_t beyond = at + SECONDS_PER_DAY;
        if (!still_holds(last, beyond)) {
            while (beyond - at > 1) {
                int64_t middle = at + (beyond - at) / 2;
                *(still_holds(last, middle) ? &at : &beyond) = middle;
            }
            if (++last == zone->periods + MAX_ZONE_PERIODS)
                return FAIL_USAGE(error, "%s changes too often; give another", QUOTED(zone->name));
            *last = period_from(beyond);
        }
        at = beyond;
    }
    zone->count = (size_t)(last - zone->periods) + 1;
    return true;
}

static bool set_zone(const char *setting, Error *error)
{
    if ((setting ? setenv("TZ", setting, 1) : unsetenv("TZ")) != 0)
        return FAIL(error, "out of memory; free some and try again");
    tzset();
    return true;
}

bool zone_load(Zone *zone, const char *name, Error *error)
{
    zone_free(zone);
    const char *inherited = getenv("TZ");
    char *before = NULL;
    Buffer setting = {0};
    bool ok = find_setting(name, &setting, error) && buffer_check(&setting, error) &&
              (zone->name = copy_text(span_of(name), error)) &&
              (zone->periods = allocate(MAX_ZONE_PERIODS, sizeof *zone->periods, error)) &&
              (!inherited || (before = copy_text(span_of(inherited), error))) &&
              set_zone(setting.data, error);
    if (ok) {
        ok = list_periods(zone, *setting.data == ':' ? YEAR_1840 : YEAR_1971, error);
        ok = set_zone(before, error) && ok;
    }
    free(before);
    buffer_free(&setting);
    return ok;
}

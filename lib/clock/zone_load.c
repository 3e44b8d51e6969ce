/* Makes a zone's table by asking libc, which takes any name that it does not know for UTC. */
#include <fcntl.h>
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

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* Each of these moves past what it accepts. libc's regular expressions would add 43 kB. */
static bool skip(const char **at, const char *one_of)
{
    return **at && strchr(one_of, **at) && ++*at;
}

static bool skip_run(const char **at, const char *any_of, size_t least, size_t most)
{
    size_t length = strspn(*at, any_of);
    *at += length;
    return length >= least && length <= most;
}

static bool skip_number(const char **at, size_t least_digits, int low, int high)
{
    const char *digit = *at;
    if (!skip_run(at, DIGITS, least_digits, 4))
        return false;
    int number = 0;
    while (digit < *at)
        number = 10 * number + *digit++ - '0';
    return number >= low && number <= high;
}

static bool skip_clock(const char **at, int most_hours, int most_colons)
{
    (void)skip(at, "+-");
    bool ok = skip_number(at, 1, 0, most_hours);
    while (ok && most_colons-- > 0 && skip(at, ":"))
        ok = skip_number(at, 2, 0, 59);
    return ok;
}

static bool skip_abbreviation(const char **at)
{
    return skip(at, "<") ? skip_run(at, "+-" DIGITS LETTERS, 3, 6) && skip(at, ">")
                         : skip_run(at, LETTERS, 3, 6);
}

static bool skip_change(const char **at)
{
    if (!skip(at, ","))
        return false;
    bool day = skip(at, "M")
                   ? skip_number(at, 1, 1, 12) && skip(at, ".") && skip_number(at, 1, 1, 5) &&
                         skip(at, ".") && skip_number(at, 1, 0, 6)
                   : ((void)skip(at, "J"), skip_number(at, 1, 1, 365));
    return day && (!skip(at, "/") || skip_clock(at, 167, 2));
}

static bool is_posix_rule(const char *at)
{
    if (!skip_abbreviation(&at) || !skip_clock(&at, 22, 2))
        return false;
    return !*at || (skip_abbreviation(&at) && (*at == ',' || skip_clock(&at, 22, 2)) &&
                    skip_change(&at) && skip_change(&at) && !*at);
}

static bool is_offset(const char *at)
{
    const char *compact = at + 1;
    if (*at != '+' && *at != '-')
        return false;
    if (strlen(compact) == 4 && compact[2] < '6' && skip_number(&compact, 4, 0, 2359))
        return true;
    return strspn(at + 1, DIGITS) <= 2 && skip_clock(&at, 23, 1) && !*at;
}

/* What follows UTC or GMT at the start of `name`, or NULL. */
static const char *after_utc(const char *name)
{
    return strncmp(name, "UTC", 3) == 0 || strncmp(name, "GMT", 3) == 0 ? name + 3 : NULL;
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
    const char *rest = after_utc(name), *hours = rest ? rest + strspn(rest, "+-0") : "";
    if (skip(&hours, DIGITS))
        return FAIL_USAGE(error,
                          "%s is west of Greenwich to some programs and east to others; give an "
                          "offset alone, such as +01:00 for Berlin's winter",
                          QUOTED(name));
    if ((rest && !*rest) || strcmp(name, "Z") == 0) {
        buffer_printf(setting, "UTC0");
        return true;
    }
    if (is_offset(name)) {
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
    return is_posix_rule(name) ||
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
        return FAIL_MEMORY(error);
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

#include "clock/zone.h"

#include "base/memory.h"
#include "clock/civil.h"

bool zone_copy(Zone *copy, const Zone *zone, Error *error)
{
    *copy = (Zone){0};
    if (!zone->name)
        return true;
    copy->name = copy_text(span_of(zone->name), error);
    copy->periods = allocate(zone->count, sizeof *zone->periods, error);
    if (!copy->name || !copy->periods)
        return false;
    memcpy(copy->periods, zone->periods, zone->count * sizeof *zone->periods);
    copy->count = zone->count;
    return true;
}

void zone_free(Zone *zone)
{
    free(zone->name);
    free(zone->periods);
    *zone = (Zone){0};
}

static size_t period_at(const Zone *zone, int64_t utc)
{
    size_t at = 0;
    for (size_t left = zone->count; left > 1; left -= left / 2)
        at += zone->periods[at + left / 2].start <= utc ? left / 2 : 0;
    return at;
}

int32_t zone_offset(const Zone *zone, int64_t utc)
{
    return zone->count > 0 ? zone->periods[period_at(zone, utc)].offset : 0;
}

Instants zone_instants(const Zone *zone, int64_t local)
{
    if (zone->count == 0)
        return (Instants){local, local};
    const ZonePeriod *period = &zone->periods[period_at(zone, local - SECONDS_PER_DAY)];
    for (; period + 1 < zone->periods + zone->count; period++) {
        int64_t before = local - period[0].offset;
        int64_t after = local - period[1].offset;
        if (after < period[1].start)
            break;
        if (before < period[1].start)
            return (Instants){before, after};
    }
    return (Instants){local - period->offset, local - period->offset};
}

/* Those that have one offset wherever they are used. CST, CDT, PST, AST and IST have several. */
static const struct {
    const char *abbreviation;
    int minutes;
} unambiguous[] = {
    {"UT", 0},     {"WET", 0},     {"WEST", 60},   {"BST", 60},   {"CET", 60},   {"CEST", 120},
    {"MEZ", 60},   {"MESZ", 120},  {"EET", 120},   {"EEST", 180}, {"WAT", 60},   {"CAT", 120},
    {"SAST", 120}, {"EAT", 180},   {"HKT", 480},   {"SGT", 480},  {"JST", 540},  {"KST", 540},
    {"AWST", 480}, {"ACST", 570},  {"ACDT", 630},  {"AEST", 600}, {"AEDT", 660}, {"NZST", 720},
    {"NZDT", 780}, {"EST", -300},  {"EDT", -240},  {"MST", -420}, {"MDT", -360}, {"PDT", -420},
    {"HST", -600}, {"AKST", -540}, {"AKDT", -480},
};

static bool period_means(const ZonePeriod *period, Span abbreviation, int32_t *offset)
{
    *offset = period->offset;
    return span_equal(span_of(period->abbreviation), abbreviation);
}

bool zone_abbreviation(const Zone *zone, Span abbreviation, int64_t local, int32_t *offset)
{
    /* The neighbours are for the hours around a change, and for loggers that ignore summer time. */
    if (zone->count > 0) {
        size_t at = period_at(zone, zone_instants(zone, local).early);
        const ZonePeriod *now = &zone->periods[at];
        if (period_means(now, abbreviation, offset) ||
            (at + 1 < zone->count && period_means(now + 1, abbreviation, offset)) ||
            (at > 0 && period_means(now - 1, abbreviation, offset)))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(unambiguous); i++) {
        *offset = unambiguous[i].minutes * 60;
        if (span_equal(span_of(unambiguous[i].abbreviation), abbreviation))
            return true;
    }
    return false;
}

/* A time zone as a table of its offsets, which needs no zone database. Times are in seconds. */
#ifndef ESN_CLOCK_ZONE_H
#define ESN_CLOCK_ZONE_H

#include <stdint.h>

#include "base/error.h"

enum { ABBREVIATION_BYTES = 8, MAX_ZONE_PERIODS = 4096 };

typedef struct {
    int64_t start;                         /* UTC; the first period has no start */
    int32_t offset;                        /* east of UTC, and less than a day */
    char abbreviation[ABBREVIATION_BYTES]; /* padded with NUL */
} ZonePeriod;

/* Owns all that it points to. {0} is no zone, whose offset is always 0. */
typedef struct {
    char *name;
    ZonePeriod *periods; /* in order; the last never ends */
    size_t count;
} Zone;

/*
 * Europe/Berlin, a POSIX rule or an offset such as +01:00; any other is an ERROR_USAGE. It sets TZ
 * for a moment, so call it before there are threads.
 */
bool zone_load(Zone *zone, const char *name, Error *error);
bool zone_copy(Zone *copy, const Zone *zone, Error *error);
void zone_free(Zone *zone);

/* What to add to `utc` to get the local clock. */
int32_t zone_offset(const Zone *zone, int64_t utc);

/* They differ only in the hour that is repeated when clocks go back. */
typedef struct {
    int64_t early, late;
} Instants;

/* When the clock shows `local`. One that it skips is read as if it had not yet been put forward. */
Instants zone_instants(const Zone *zone, int64_t local);

/* What CET or the like means near `local`: in this zone, or else the one thing that it can mean. */
bool zone_abbreviation(const Zone *zone, Span abbreviation, int64_t local, int32_t *offset);

#endif

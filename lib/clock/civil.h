/* The Gregorian calendar, in days since 1970. It knows no zones and no leap seconds. */
#ifndef ESN_CLOCK_CIVIL_H
#define ESN_CLOCK_CIVIL_H

#include <stdbool.h>
#include <stdint.h>

enum { MICROS_PER_SECOND = 1000000, SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400 };

typedef struct {
    int year, month, day; /* each from 1 */
} CivilDate;

/* These round down, also before 1970. `divisor` is positive. */
static inline int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_modulo(int64_t value, int64_t divisor)
{
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

/* False if there is no such date. */
bool civil_days(CivilDate date, int *days);
CivilDate civil_date(int64_t days);

/* Monday is 0. */
static inline int civil_weekday(int64_t days)
{
    return (int)floor_modulo(days + 3, 7);
}

#endif

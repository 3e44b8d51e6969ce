#include "clock/civil.h"

enum { DAYS_BEFORE_1970 = 719162, DAYS_IN_400_YEARS = 146097 };

static bool is_leap(int year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* From the first day of year 1. */
static int days_before_year(int year)
{
    int past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

static int days_before_month(int year, int month)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    return before[month - 1] + (month > 2 && is_leap(year));
}

bool civil_days(CivilDate date, int *days)
{
    if (date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1)
        return false;
    int in_year = days_before_month(date.year, date.month) + date.day - 1;
    *days = days_before_year(date.year) - DAYS_BEFORE_1970 + in_year;
    return in_year < days_before_month(date.year, date.month + 1);
}

CivilDate civil_date(int64_t days)
{
    int cycles = (int)floor_divide(days + DAYS_BEFORE_1970, DAYS_IN_400_YEARS);
    int rest = (int)floor_modulo(days + DAYS_BEFORE_1970, DAYS_IN_400_YEARS);
    int year = rest / 366 + 1;
    while (days_before_year(year + 1) <= rest)
        year++;
    rest -= days_before_year(year);
    int month = 1;
    while (month < 12 && days_before_month(year, month + 1) <= rest)
        month++;
    return (CivilDate){year + 400 * cycles, month, rest - days_before_month(year, month) + 1};
}

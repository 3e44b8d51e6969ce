/* Dates and times as loggers write them. */
#ifndef ESN_TEXT_TIMES_H
#define ESN_TEXT_TIMES_H

#include "base/span.h"

/* Seconds since 1970 from a calendar date, with or without a time. No zone means UTC. */
bool time_parse(Span text, double *seconds);
/* 20240131 or 2024013113, which only the column's name tells from a count of seconds. */
bool time_parse_short(Span text, const char *column, double *seconds);
/* Seconds from a count of seconds, or of milli-, micro- or nanoseconds, told apart by size. */
double time_from_epoch(double count);
/* Any date or time of day in digits, even one that time_parse would not take. */
bool looks_like_time(Span text);

#endif

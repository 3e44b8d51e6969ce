/* Dates and times as loggers write them. */
#ifndef ESN_TEXT_TIMES_H
#define ESN_TEXT_TIMES_H

#include "clock/stamp.h"

/* A set of DateOrders. */
typedef unsigned DateOrders;
#define ORDER_BIT(order) (1U << (order))
#define EVERY_ORDER (ORDER_BIT(ORDER_DMY) | ORDER_BIT(ORDER_MDY) | ORDER_BIT(ORDER_YMD))

/* What a text says, before an order of dates and a zone are applied. Start from {0}. */
typedef struct {
    DateOrders orders;       /* those in which it is a date; none if it needs no order */
    int days[ORDER_YMD + 1]; /* since 1970, in each of them, or else at ORDER_UNKNOWN */
    bool has_clock;
    int clock; /* seconds since midnight */
    double fraction;
    int micros; /* the fraction, rounded down */
    bool has_offset;
    int32_t offset;
    Span abbreviation; /* of a zone, where there is no offset */
} WrittenTime;

/* A date, with or without a clock. 01.02.2024 and 01-Feb-24 are day first unless `given` is set. */
bool time_parse(Span text, DateOrder given, WrittenTime *time);
/* Adds a clock from a column of its own, where a whole number is an hour. */
bool time_parse_clock(Span text, WrittenTime *time);

/* Each of these takes one part from the front of `text`. */
bool time_take_fraction(Span *text, WrittenTime *time); /* the digits after the mark */
bool time_take_zone(Span *text, WrittenTime *time);     /* true if there is none, too */
bool time_take_half_day(Span *text, bool *afternoon);

/* Does the name of this column say that it holds dates? */
bool time_name_is_date(const char *column);
/* Digits alone are an epoch time, but for those such as 202401311200 that are no likely one. */
bool time_may_be_date(Span text, bool in_date_column);
/* Any date or time of day in digits, even one that time_parse would not take. */
bool looks_like_time(Span text);

#endif

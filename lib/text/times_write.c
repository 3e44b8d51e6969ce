#include "text/times_write.h"

#include <stdlib.h>

#include "text/number.h"
#include "text/times_format.h"

#define MICROS_PER_DAY ((int64_t)SECONDS_PER_DAY * MICROS_PER_SECOND)

/* `mark`, unless it is 0, and then `value` in so many digits. */
static void add_digits(Buffer *out, char mark, int64_t value, size_t count)
{
    char text[8] = {mark};
    for (size_t i = count; i > 0; i--, value /= 10)
        text[i] = (char)('0' + value % 10);
    buffer_add(out, text + !mark, count + !!mark);
}

static void add_fraction(Buffer *out, int64_t millionths)
{
    if (millionths % 1000 != 0)
        add_digits(out, '.', millionths, 6);
    else if (millionths != 0)
        add_digits(out, '.', millionths / 1000, 3);
}

void time_add_date(Buffer *out, int64_t micros)
{
    CivilDate date = civil_date(floor_divide(micros, MICROS_PER_DAY));
    if (date.year < 0 || date.year > 9999)
        buffer_printf(out, "%+06d", date.year);
    else
        add_digits(out, 0, date.year, 4);
    add_digits(out, '-', date.month, 2);
    add_digits(out, '-', date.day, 2);
}

void time_add_plain(Buffer *out, int64_t micros)
{
    int64_t clock = floor_modulo(micros, MICROS_PER_DAY) / MICROS_PER_SECOND;
    time_add_date(out, micros);
    add_digits(out, 'T', clock / SECONDS_PER_HOUR, 2);
    add_digits(out, ':', clock / 60 % 60, 2);
    add_digits(out, ':', clock % 60, 2);
    add_fraction(out, floor_modulo(micros, MICROS_PER_SECOND));
}

void time_add_utc(Buffer *out, int64_t micros)
{
    time_add_plain(out, micros);
    buffer_add_char(out, 'Z');
}

void time_add_offset(Buffer *out, int64_t micros, int32_t offset)
{
    int minutes = offset / 60; /* ISO 8601 has no room for the seconds of old local mean times */
    time_add_plain(out, micros + (int64_t)minutes * 60 * MICROS_PER_SECOND);
    add_digits(out, minutes < 0 ? '-' : '+', abs(minutes) / 60, 2);
    add_digits(out, ':', abs(minutes) % 60, 2);
}

static void add_epoch(Buffer *out, int64_t micros, EpochUnit unit)
{
    int64_t size = llabs(micros);
    int64_t per_unit = unit == EPOCH_S ? MICROS_PER_SECOND : unit == EPOCH_MS ? 1000 : 1;
    buffer_add_text(out, micros < 0 ? "-" : "");
    number_add_integer(out, (uint64_t)(size / per_unit));
    /* With three digits, the point could be taken to group thousands. */
    if (size % per_unit != 0)
        add_digits(out, '.', size % per_unit * (MICROS_PER_SECOND / per_unit), 6);
    buffer_add_text(out, unit == EPOCH_NS && size > 0 ? "000" : "");
}

/* A stamp's own offset holds on, unless the zone explains it and so knows what follows. */
static int32_t offset_like(const Zone *zone, const Stamp *like, int64_t micros)
{
    if (like->form == STAMP_UTC)
        return 0;
    if (like->form == STAMP_OFFSET &&
        like->offset != zone_offset(zone, floor_divide(like->micros, MICROS_PER_SECOND)))
        return like->offset;
    return zone_offset(zone, floor_divide(micros, MICROS_PER_SECOND));
}

/* Gives the length of the date. One byte parts it from the clock. */
static size_t add_whole(Buffer *out, const TimeColumn *time, const Stamp *like, int64_t micros)
{
    int32_t offset = offset_like(&time->zone, like, micros);
    int64_t local = micros + (int64_t)offset * MICROS_PER_SECOND;
    if (time->format)
        return time_format_add(out, time->format, micros, offset);
    if (like->form == STAMP_EPOCH)
        add_epoch(out, micros, like->unit);
    else if (like->form == STAMP_UTC)
        time_add_utc(out, micros);
    else if (like->form == STAMP_OFFSET)
        time_add_offset(out, micros, offset);
    else if (like->form == STAMP_DATE && local % MICROS_PER_DAY == 0 && !time->clock.name)
        time_add_date(out, local);
    else
        time_add_plain(out, local);
    return strlen("2024-01-31");
}

void time_add_like(Buffer *out, const TimeColumn *time, const Stamp *like, int64_t micros,
                   TimeCell cell)
{
    size_t start = out->length;
    size_t date_end = start + add_whole(out, time, like, micros);
    if (!time->clock.name || out->failed || date_end >= out->length)
        return;
    if (cell == TIME_CELL_FIRST) {
        out->length = date_end;
        return;
    }
    size_t clock_start = date_end + (date_end > start);
    memmove(out->data + start, out->data + clock_start, out->length - clock_start);
    out->length -= clock_start - start;
}

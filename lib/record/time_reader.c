#include "record/time_reader.h"

#include <math.h>
#include <stdio.h>

#include "text/number.h"
#include "text/number_locale.h"
#include "text/scan.h"
#include "text/times_format.h"

enum { LONGEST_TIME = 256 };

bool time_column_hints(const TimeColumn *time, TextList *wanted, Error *error)
{
    return column_add_hint(&time->column, wanted, error) &&
           column_add_hint(&time->clock, wanted, error);
}

bool time_reader_bind(TimeReader *reader, const TimeColumn *time, Fields *fields, Error *error)
{
    *reader = (TimeReader){time, fields, NO_SLOT, NO_SLOT,
                           .orders = time->order ? ORDER_BIT(time->order) : EVERY_ORDER};
    if (!fields_want(fields, &time->column, COLUMN_REQUIRED, &reader->slot, error) ||
        !fields_want(fields, &time->clock, COLUMN_REQUIRED, &reader->clock_slot, error))
        return false;
    reader->in_date_column = time_name_is_date(fields_name(fields, reader->slot));
    return reader->slot == NO_SLOT || reader->slot != reader->clock_slot ||
           FAIL(error, "column %s is both the date and the clock; name it once in --time",
                QUOTED(fields_name(fields, reader->slot)));
}

bool time_reader_open(TimeReader *reader, const TimeColumn *time, Records *records, Error *error)
{
    if (!records_want(records, &time->column, COLUMN_REQUIRED, &reader->slot, error))
        return false;
    if (!time_reader_bind(reader, time, records->fields, error))
        return FAIL_AT(error, "%s: ", records->name);
    reader->unseen = records;
    return true;
}

static Span cell_at(const TimeReader *reader, size_t slot)
{
    return span_trim(fields_text(reader->fields, slot));
}

static bool refuse(const TimeReader *reader, size_t slot, const char *reason, Error *error)
{
    return FAIL_ROW(error, "column %s: %s %s", QUOTED(fields_name(reader->fields, slot)),
                    quoted(cell_at(reader, slot)).text, reason);
}

static bool parse_formatted(const TimeReader *reader, Span text, WrittenTime *written,
                            char joined[LONGEST_TIME])
{
    if (reader->clock_slot != NO_SLOT) {
        Span clock = cell_at(reader, reader->clock_slot);
        if (text.length + clock.length >= LONGEST_TIME)
            return false;
        memcpy(joined, text.text, text.length);
        joined[text.length] = ' ';
        memcpy(joined + text.length + 1, clock.text, clock.length);
        text = (Span){joined, text.length + 1 + clock.length};
    }
    return time_format_parse(reader->time->format, text, written);
}

/* False for an epoch time too. */
static bool parse_cells(const TimeReader *reader, WrittenTime *written)
{
    Span text = cell_at(reader, reader->slot);
    const TimeColumn *time = reader->time;
    if (reader->clock_slot == NO_SLOT)
        return time_may_be_date(text, reader->in_date_column) &&
               (!time->unit || span_has_any(text, "-/:T ")) &&
               time_parse(text, time->order, written);
    if (!time_parse(text, time->order, written))
        return false;
    /* Between blanks the two may have become one cell. Spreadsheets give a date a midnight. */
    if (written->has_clock && reader->fields->layout->joining == JOIN_TIMES)
        return true;
    return written->clock == 0 && time_parse_clock(cell_at(reader, reader->clock_slot), written);
}

static DateOrder first_order(DateOrders orders)
{
    return (DateOrder)__builtin_ctz(orders);
}

static bool is_settled(DateOrders orders)
{
    return (orders & (orders - 1)) == 0;
}

static bool narrow_orders(void *context, Fields *fields)
{
    TimeReader *ahead = context;
    Error ignored;
    DateOrders orders = ahead->orders;
    if (!ahead->fields) {
        bool bound = time_reader_bind(ahead, ahead->time, fields, &ignored);
        ahead->orders = orders;
        return bound;
    }
    WrittenTime written = {0};
    if (parse_cells(ahead, &written) && (written.orders & orders) != 0)
        ahead->orders &= written.orders;
    return !is_settled(ahead->orders);
}

static bool readings_agree(const WrittenTime *written, DateOrders orders)
{
    for (DateOrder order = ORDER_DMY; order <= ORDER_YMD; order++)
        if ((orders & ORDER_BIT(order)) &&
            written->days[order] != written->days[first_order(orders)])
            return false;
    return true;
}

static bool refuse_doubt(const TimeReader *reader, const Quoted *date, Error *error)
{
    char choices[32] = "";
    for (DateOrder order = ORDER_DMY; order <= ORDER_YMD; order++)
        if (reader->orders & ORDER_BIT(order))
            (void)snprintf(choices + strlen(choices), sizeof choices - strlen(choices), "%s%s",
                           *choices ? " or " : "", date_order_name(order));
    return FAIL_ROW(error,
                    "column %s: %s is not a time that can be read without guessing; give "
                    "--date-order %s where you give --time",
                    QUOTED(fields_name(reader->fields, reader->slot)), date->text, choices);
}

/* Leaves ORDER_UNKNOWN if a patient reader is in doubt. */
static bool choose_order(TimeReader *reader, const WrittenTime *written, DateOrder *order,
                         Error *error)
{
    if ((reader->orders & written->orders) == 0) {
        Error reason;
        error_set(&reason, ERROR_ROW,
                  "is no date in the order %s, which %s; mend it, or give the right --date-order",
                  date_order_name(first_order(reader->orders)),
                  reader->time->order ? "was given or found in calibration" : "other rows have");
        return refuse(reader, reader->slot, reason.text, error);
    }
    reader->orders &= written->orders;
    if (reader->unseen && !readings_agree(written, reader->orders)) {
        TimeReader ahead = {reader->time, .orders = reader->orders};
        if (!records_preview(reader->unseen, narrow_orders, &ahead, error))
            return false;
        reader->orders = ahead.orders;
        reader->unseen = NULL;
    }
    if (readings_agree(written, reader->orders)) {
        *order = first_order(reader->orders);
        return true;
    }
    Quoted date = quoted(cell_at(reader, reader->slot));
    if (reader->patient && !*reader->doubtful.text)
        reader->doubtful = date;
    return reader->patient || refuse_doubt(reader, &date, error);
}

static bool place_in_time(TimeReader *reader, WrittenTime *written, double previous, Stamp *stamp,
                          Error *error)
{
    DateOrder order = ORDER_UNKNOWN;
    if (written->orders && !choose_order(reader, written, &order, error))
        return false;
    if (written->orders && !order)
        return true;
    const Zone *zone = &reader->time->zone;
    int64_t local = (int64_t)written->days[order] * SECONDS_PER_DAY + written->clock;
    if (!written->has_offset && written->abbreviation.length > 0) {
        written->has_offset =
            zone_abbreviation(zone, written->abbreviation, local, &written->offset);
        if (!written->has_offset)
            return refuse(reader, reader->clock_slot == NO_SLOT ? reader->slot : reader->clock_slot,
                          "ends in a word that names no zone, or several; give a --zone that uses "
                          "it, such as America/Chicago for CST, or give --time-format",
                          error);
    }
    Instants when = written->has_offset
                        ? (Instants){local - written->offset, local - written->offset}
                        : zone_instants(zone, local);
    bool late = (double)when.early + written->fraction <= previous;
    int64_t utc = late ? when.late : when.early;
    *stamp = (Stamp){(double)utc + written->fraction, utc * MICROS_PER_SECOND + written->micros,
                     (late ? when.early : when.late) * MICROS_PER_SECOND + written->micros,
                     .offset = written->offset ? written->offset : zone_offset(zone, utc)};
    if (written->has_offset)
        stamp->form = written->offset ? STAMP_OFFSET : STAMP_UTC;
    else
        stamp->form = written->has_clock ? STAMP_LOCAL : STAMP_DATE;
    return true;
}

/* From the digits, since a double holds neither nanoseconds nor most decimal fractions. */
static bool exact_micros(Span text, EpochUnit unit, int64_t *micros)
{
    bool negative = span_skip(&text, "-");
    size_t whole = leading_digits(text);
    int wanted = (int)whole + 6 - 3 * (int)(unit - EPOCH_S);
    if (whole == 0 || whole > 21 || wanted > 18 ||
        (whole < text.length && !is_among(text.text[whole], ".,")))
        return false;
    int64_t size = 0;
    bool dropped = false;
    for (size_t i = 0; i < text.length; i++) {
        if (i == whole)
            continue;
        if (!is_digit(text.text[i]))
            return false;
        if (wanted-- > 0)
            size = size * 10 + (text.text[i] - '0');
        else
            dropped |= text.text[i] != '0';
    }
    for (; wanted > 0; wanted--)
        size *= 10;
    *micros = negative ? -size - dropped : size;
    return true;
}

static bool read_count(const TimeReader *reader, Span text, double *count, Error *error)
{
    const Fields *fields = reader->fields;
    bool plain = number_parse(text, count); /* spares the slow search for a unit */
    if ((plain || !fields_is_plant_value(fields, reader->slot)) &&
        fields_number(fields, reader->slot, count, error))
        return true;
    return !locale_number(text, 0, &(LocaleNumber){0}) &&
           refuse(reader, reader->slot,
                  "is not a time that can be read without guessing; give --date-order or "
                  "--time-format, or a date's column and a clock's as --time DATE,CLOCK",
                  error);
}

static bool read_epoch(const TimeReader *reader, Stamp *stamp, Error *error)
{
    static const double per_second[] = {[EPOCH_S] = 1, 1e3, 1e6, 1e9};
    static const uint64_t micros_in[] = {[EPOCH_S] = MICROS_PER_SECOND, 1000, 1};
    Span text = cell_at(reader, reader->slot);
    uint64_t whole = 0;
    bool is_whole = reader->fields->markers->count == 0 && number_parse_integer(text, &whole);
    double count = (double)whole;
    if (!is_whole && !read_count(reader, text, &count, error))
        return false;
    if (isnan(count))
        return true;
    double size = fabs(count);
    EpochUnit by_size = EPOCH_S + (unsigned)((size >= 1e11) + (size >= 1e14) + (size >= 1e17));
    stamp->form = STAMP_EPOCH;
    stamp->unit = reader->time->unit ? reader->time->unit : by_size;
    stamp->seconds = count / per_second[stamp->unit];
    if (is_whole && stamp->seconds < 1e11)
        stamp->micros =
            (int64_t)(stamp->unit == EPOCH_NS ? whole / 1000 : whole * micros_in[stamp->unit]);
    else if (!exact_micros(text, stamp->unit, &stamp->micros) ||
             fabs((double)stamp->micros - stamp->seconds * MICROS_PER_SECOND) > 1000)
        stamp->micros = duration_micros(stamp->seconds); /* an exponent, or grouped thousands */
    stamp->other = stamp->micros;
    stamp->offset =
        zone_offset(&reader->time->zone, floor_divide(stamp->micros, MICROS_PER_SECOND));
    return true;
}

static bool is_missing(const TimeReader *reader)
{
    return fields_missing(reader->fields, reader->slot) ||
           (reader->clock_slot != NO_SLOT && fields_missing(reader->fields, reader->clock_slot));
}

static bool is_marker(const TimeReader *reader)
{
    const TextList *markers = reader->fields->markers;
    return markers->count > 0 &&
           text_list_find(markers, cell_at(reader, reader->slot)) < markers->count;
}

static bool refuse_cells(const TimeReader *reader, Error *error)
{
    WrittenTime date = {0};
    if (reader->time->format)
        return refuse(reader, reader->slot,
                      reader->clock_slot == NO_SLOT
                          ? "is no time in the layout of --time-format; mend one or the other"
                          : "and its clock, with a blank between them, are no time in the layout "
                            "of --time-format; mend one or the other",
                      error);
    if (!time_parse(cell_at(reader, reader->slot), reader->time->order, &date) || date.clock != 0)
        return refuse(reader, reader->slot,
                      "is not a date alone; give --time DATE,CLOCK in that order, or the layout "
                      "of both with --time-format",
                      error);
    return refuse(reader, reader->clock_slot,
                  "is neither a time of day nor an hour up to 24; give the layout of the date and "
                  "the clock with --time-format, such as '%Y-%m-%d %H%M'",
                  error);
}

bool time_reader_read(TimeReader *reader, double previous, Stamp *stamp, Error *error)
{
    *stamp = (Stamp){.seconds = NAN};
    if (reader->slot == NO_SLOT)
        return true;
    WrittenTime written = {0};
    char joined[LONGEST_TIME];
    const char *format = reader->time->format;
    if (format ? parse_formatted(reader, cell_at(reader, reader->slot), &written, joined)
               : parse_cells(reader, &written))
        return is_marker(reader) || place_in_time(reader, &written, previous, stamp, error);
    if (!format && reader->clock_slot == NO_SLOT)
        return read_epoch(reader, stamp, error);
    return is_missing(reader) || refuse_cells(reader, error);
}

bool time_reader_settle(const TimeReader *reader, TimeColumn *time, Error *error)
{
    if (is_settled(reader->orders))
        time->order = first_order(reader->orders);
    else if (*reader->doubtful.text)
        return refuse_doubt(reader, &reader->doubtful, error);
    return fields_settle(reader->fields, reader->slot, &time->column, error) &&
           fields_settle(reader->fields, reader->clock_slot, &time->clock, error);
}

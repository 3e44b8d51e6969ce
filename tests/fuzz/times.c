/*
 * libFuzzer target for times. The first byte picks the rules, the rest of its line is a format or a
 * duration, and each later line is a record. What is read must be written so that it reads back.
 */
#include <math.h>

#include "base/memory.h"
#include "record/time_reader.h"
#include "text/scan.h"
#include "text/times_format.h"
#include "text/times_write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Span take_line(Span *text)
{
    const char *end = memchr(text->text, '\n', text->length);
    Span line = end ? span_between(text->text, end) : *text;
    *text = span_after(*text, line.length + (end != NULL));
    return line;
}

static bool read_record(TimeReader *reader, Fields *fields, Span record, double previous,
                        Stamp *stamp)
{
    Error error;
    return fields_split(fields, record, &error) &&
           time_reader_read(reader, previous, stamp, &error) && stamp->form != STAMP_MISSING;
}

static void write_back(TimeReader *reader, Fields *fields, const Stamp *stamp)
{
    const TimeColumn *time = reader->time;
    Buffer out = {0};
    time_add_like(&out, time, stamp, stamp->micros, TIME_CELL_FIRST);
    buffer_add_char(&out, '\t');
    time_add_like(&out, time, stamp, stamp->micros, TIME_CELL_CLOCK);
    /* A format may leave things out, a count may look like a date, and years end at 1 and 9999. */
    int year = civil_date(stamp->micros / MICROS_PER_SECOND / SECONDS_PER_DAY).year;
    bool whole =
        !time->format && (stamp->form != STAMP_EPOCH || time->unit) && year > 1 && year < 9999;
    Stamp back;
    bool read = read_record(reader, fields, buffer_span(&out), NAN, &back);
    if (whole && (!read || (back.micros != stamp->micros && back.other != stamp->micros)))
        abort();
    buffer_free(&out);
}

static void read_records(const TimeColumn *time, Span text)
{
    Error error;
    Layout layout = {.separator = '\t'};
    TimeReader reader;
    Fields *fields = NULL;
    if (!layout_set_header(&layout, span_of("date\tclock"), &error) ||
        !(fields = fields_open(&layout, NULL, &error)) ||
        !time_reader_bind(&reader, time, fields, &error))
        abort();
    for (Stamp stamp = {.seconds = NAN}; text.length > 0;)
        if (read_record(&reader, fields, take_line(&text), stamp.seconds, &stamp))
            write_back(&reader, fields, &stamp);
    fields_close(fields);
    layout_free(&layout);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Zone zone;
    Error error;
    if (!zone.name && !zone_load(&zone, "CST6CDT,M3.2.0,M11.1.0", &error))
        abort();
    if (size == 0)
        return 0;
    Span text = {(const char *)data + 1, size - 1};
    Span first = take_line(&text);
    double seconds;
    double again;
    if (duration_parse(first, &seconds) &&
        !duration_parse(span_of(duration_text(duration_micros(seconds)).text), &again))
        abort();
    char *format = copy_text(first, &error);
    TimeColumn time = {.column.name = "date",
                       .clock.name = data[0] & 4 ? "clock" : NULL,
                       .order = data[0] & 3,
                       .unit = (data[0] >> 4) % (EPOCH_NS + 1),
                       .format = format && time_format_check(format, &error) ? format : NULL,
                       .zone = data[0] & 8 ? zone : (Zone){0}};
    read_records(&time, text);
    free(format);
    return 0;
}

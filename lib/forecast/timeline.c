#include "forecast/timeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "record/time_reader.h"
#include "text/number.h"
#include "text/times_write.h"

#define DAYS_PER_MONTH (365.25 / 12)

bool timeline_open(Timeline *timeline, const Spec *spec, const Goal *goal, Error *error)
{
    *timeline = (Timeline){NULL, 1};
    if (spec->time.column.name)
        *timeline = (Timeline){&spec->time, spec->every > 0 ? spec->every : goal->step};
    return timeline->step > 0 ||
           FAIL(error, "the readout does not know how far apart its rows are, so it cannot tell "
                       "the times ahead; train it again with --every");
}

static bool is_local(StampForm form)
{
    return form == STAMP_DATE || form == STAMP_LOCAL;
}

static bool steps_by_days(const Timeline *timeline)
{
    return fmod(timeline->step, SECONDS_PER_DAY) == 0;
}

static int32_t offset_at(const Timeline *timeline, double time)
{
    return zone_offset(&timeline->time->zone,
                       floor_divide(duration_micros(time), MICROS_PER_SECOND));
}

/* The days that `steps` span from `day`: whole months, if that is how the rows seem to go. */
static double days_spanned(const Timeline *timeline, int64_t day, size_t steps)
{
    double days = timeline->step / SECONDS_PER_DAY, months = round(days / DAYS_PER_MONTH);
    double fixed = (double)steps * days;
    int64_t first = civil_date(day).day == 1 ? day : day + 1;
    CivilDate date = civil_date(first);
    if (months < 1 || months > 12 || fabs(days - months * DAYS_PER_MONTH) > 1 || date.day != 1)
        return fixed;
    int month = date.month - 1 + (int)steps * (int)months, later;
    return civil_days((CivilDate){date.year + month / 12, month % 12 + 1, 1}, &later)
               ? (double)(later - first)
               : fixed;
}

double timeline_after(const Timeline *timeline, double time, StampForm form, size_t steps)
{
    if (!timeline->time || isnan(time) || !steps_by_days(timeline))
        return time + (double)steps * timeline->step;
    int32_t offset = is_local(form) ? offset_at(timeline, time) : 0;
    int64_t day = (int64_t)floor((time + offset) / SECONDS_PER_DAY);
    double later = time + days_spanned(timeline, day, steps) * SECONDS_PER_DAY;
    return is_local(form) ? later + offset - offset_at(timeline, later) : later;
}

/* Reads `text` as the only cell of a table. */
static bool parse_time(const TimeColumn *rules, char *format, const char *text, double *time)
{
    TimeColumn column = *rules;
    column.column = (Column){rules->column.name, COLUMN_BY_POSITION, 1};
    column.clock = (Column){0};
    column.format = format;
    const Layout layout = {FORMAT_DELIMITED, {&column.column.name, .count = 1}, .separator = '\t'};
    const TextList no_markers = {0};
    Error unreadable;
    TimeReader reader;
    Stamp stamp = {.seconds = NAN};
    Fields *fields = fields_open(&layout, &no_markers, &unreadable);
    bool ok = fields && time_reader_bind(&reader, &column, fields, &unreadable) &&
              fields_split(fields, span_of(text), &unreadable) &&
              time_reader_read(&reader, NAN, &stamp, &unreadable);
    fields_close(fields);
    *time = stamp.seconds;
    return ok && !isnan(*time);
}

bool timeline_parse(const Timeline *timeline, const char *text, double *time, Error *error)
{
    const TimeColumn *rules = timeline->time;
    if (rules)
        return parse_time(rules, rules->format, text, time) ||
               parse_time(rules, NULL, text, time) ||
               FAIL_USAGE(error, "%s is no time; give one such as 2025-01-31T13:00", QUOTED(text));
    uint64_t row;
    if (!number_parse_integer(span_of(text), &row) || row == 0)
        return FAIL_USAGE(error,
                          "%s will not do, since the readout has no --time; give a row's number, "
                          "from 1",
                          QUOTED(text));
    *time = (double)row;
    return true;
}

TimeStyle timeline_style(const Timeline *timeline, double time, StampForm form)
{
    return (TimeStyle){form == STAMP_DATE && !steps_by_days(timeline) ? STAMP_LOCAL : form,
                       fmod(time, 1) != 0 || fmod(timeline->step, 1) != 0};
}

void timeline_add(Buffer *out, const Timeline *timeline, TimeStyle style, double time)
{
    if (isnan(time))
        return;
    if (!timeline->time) {
        number_add_integer(out, (uint64_t)time);
        return;
    }
    int64_t offset = is_local(style.form) ? offset_at(timeline, time) : 0;
    int64_t micros = duration_micros(time) + offset * MICROS_PER_SECOND;
    int64_t fraction = style.fractions ? floor_modulo(micros, MICROS_PER_SECOND) : 0;
    if (style.form == STAMP_DATE) {
        time_add_date(out, micros);
        return;
    }
    time_add_plain(out, micros - fraction);
    if (style.fractions)
        buffer_printf(out, ".%06" PRId64, fraction);
    if (!is_local(style.form))
        buffer_add_char(out, 'Z');
}

Quoted timeline_name(const Timeline *timeline, double time, StampForm form)
{
    Buffer text = {0};
    Quoted name;
    buffer_add_text(&text, !timeline->time ? "row " : isnan(time) ? "a row without a time" : "");
    timeline_add(&text, timeline, timeline_style(timeline, time, form), time);
    (void)snprintf(name.text, sizeof name.text, "%.*s", (int)text.length,
                   text.data ? text.data : "");
    buffer_free(&text);
    return name;
}

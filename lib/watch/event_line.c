#include "watch/event_line.h"

#include "text/json.h"
#include "text/number.h"
#include "text/times_write.h"

enum { EXPECTED_DIGITS = 6 };

const char *cause_words(Cause cause)
{
    static const char *const words[] = {
        [CAUSE_SPIKE] = "spike",      [CAUSE_SHIFT] = "shift",
        [CAUSE_NOISE] = "more noise", [CAUSE_HOUR] = "unusual for this hour",
        [CAUSE_DRIFT] = "drift",      [CAUSE_STUCK] = "stuck",
        [CAUSE_MISSING] = "missing",  [CAUSE_SILENT] = "silent",
    };
    return words[cause];
}

static void add_member(Buffer *out, const char *name, Span text)
{
    buffer_printf(out, ",\"%s\":", name);
    json_add_text(out, text);
}

static void add_opening(Buffer *out, EventLabel label, const When *when)
{
    buffer_printf(out, "{\"event\":\"%s\"", label.turn == EVENT_BEGINS ? "begin" : "end");
    if (when->form != STAMP_MISSING) {
        buffer_add_text(out, ",\"time\":\"");
        if (when->form == STAMP_OFFSET)
            time_add_offset(out, when->micros, when->offset);
        else if (when->form == STAMP_EPOCH || when->form == STAMP_UTC)
            time_add_utc(out, when->micros);
        else
            time_add_plain(out, when->micros + (int64_t)when->offset * MICROS_PER_SECOND);
        buffer_add_char(out, '"');
    }
    buffer_add_text(out, ",\"row\":");
    number_add_integer(out, when->row);
    if (label.key)
        add_member(out, "key", *label.key);
}

static void add_closing(Buffer *out, Turn turn)
{
    static const char *const outcomes[] = {[EVENT_RECOVERED] = "recovered",
                                           [EVENT_ACCEPTED] = "new normal",
                                           [EVENT_SUPERSEDED] = "worse",
                                           [EVENT_CUT_SHORT] = "unresolved"};
    if (turn != EVENT_BEGINS)
        add_member(out, "outcome", span_of(outcomes[turn]));
    buffer_add_text(out, "}\n");
}

static void add_number(Buffer *out, const char *name, double value, unsigned digits)
{
    if (!isfinite(value))
        return;
    buffer_printf(out, ",\"%s\":", name);
    json_add_number(out, number_rounded(value, digits));
}

static void add_others(Buffer *out, const TextList *names, const Sensor *sensor, size_t column)
{
    bool any = false;
    for (size_t i = 0; i < sensor->station_count; i++) {
        const Watched *watched = sensor->stations[i].watched;
        if (i == column || !watched || watched->leader != column + 1)
            continue;
        buffer_add_text(out, any ? "," : ",\"also\":[");
        json_add_text(out, span_of(names->items[i]));
        any = true;
    }
    buffer_add_text(out, any ? "]" : "");
}

void event_line_add(Buffer *out, EventLabel label, const Sensor *sensor, size_t column)
{
    const Station *station = &sensor->stations[column];
    const Event *event = &station->watched->event;
    add_opening(out, label, &event->last);
    add_member(out, "column", span_of(label.names->items[column]));
    add_member(out, "cause", span_of(cause_words((Cause)event->cause)));
    if (label.turn == EVENT_BEGINS) {
        add_number(out, "value", station->value, 0);
        add_number(out, "expected", station->judgement.expected, EXPECTED_DIGITS);
    } else {
        add_others(out, label.names, sensor, column);
    }
    add_closing(out, label.turn);
}

void silence_line_add(Buffer *out, EventLabel label, const When *when)
{
    add_opening(out, label, when);
    add_member(out, "cause", span_of(cause_words(CAUSE_SILENT)));
    add_closing(out, label.turn);
}

/* InfluxDB line protocol: measurement[,tag=value]... field=value[,field=value]... [timestamp] */
#include "text/line_protocol.h"

#include <stdlib.h>

#include "text/scan.h"
#include "text/syntax.h"

/* What a backslash escapes. Before anything else it stands for itself. */
#define IN_MEASUREMENT ", "
#define IN_KEY ", ="
#define IN_STRING "\"\\"

typedef struct {
    Span record, rest;
    Walk *walk; /* NULL when only the form matters */
    bool in_string;
} PointParser;

static inline Span take_until(PointParser *parser, const char *stops, const char *escapes)
{
    Span rest = parser->rest;
    bool escaped = false;
    size_t length = 0;
    for (; length < rest.length; length++) {
        char byte = rest.text[length];
        if (byte == '\\' && length + 1 < rest.length && is_among(rest.text[length + 1], escapes)) {
            escaped = true;
            length++;
        } else if (byte <= '=' && is_among(byte, stops)) {
            break;
        }
    }
    parser->rest = span_after(rest, length);
    rest.length = length;
    if (!escaped || !parser->walk)
        return rest;
    char *room = parser->walk->room.data + (rest.text - parser->record.text);
    return remove_escapes(rest, '\\', escapes, room);
}

static void visit(const PointParser *parser, Span name, Span value, PartKind kind)
{
    if (parser->walk)
        parser->walk->visit(parser->walk->context, name, value, kind);
}

static bool take_key(PointParser *parser, Span *key)
{
    *key = take_until(parser, IN_KEY, IN_KEY);
    return key->length > 0 && span_skip(&parser->rest, "=");
}

static bool is_numeral(Span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_digit(text.text[i]) && !is_among(text.text[i], ".-+eE"))
            return false;
    return text.length > 0 && (is_digit(span_end(text)[-1]) || span_ends(text, "."));
}

/* Gives the value as any other format would spell it. */
static bool take_value(PointParser *parser, Span *value)
{
    static const char *const truth[] = {"t", "true", NULL};
    static const char *const falsehood[] = {"f", "false", NULL};
    bool bare = !span_skip(&parser->rest, "\"");
    if (parser->walk)
        parser->walk->form.bare = bare;
    if (!bare) {
        *value = take_until(parser, "\"", IN_STRING);
        parser->in_string = !span_skip(&parser->rest, "\"");
        return !parser->in_string;
    }
    *value = take_until(parser, ", ", "");
    if (span_ends(*value, "i") || span_ends(*value, "u")) {
        value->length--;
        return is_numeral(*value);
    }
    if (is_numeral(*value))
        return true;
    if (!is_one_of(*value, truth) && !is_one_of(*value, falsehood))
        return false;
    *value = span_of(is_one_of(*value, truth) ? "true" : "false");
    return true;
}

static bool take_series(PointParser *parser, Likeness *likeness)
{
    span_skip_any(&parser->rest, " ");
    Span measurement = take_until(parser, IN_MEASUREMENT, IN_MEASUREMENT);
    visit(parser, span_of(POINT_MEASUREMENT), measurement, PART_BUILT_IN);
    *likeness = span_has_any(measurement, "=:")  ? LIKENESS_NONE
                : span_starts(parser->rest, ",") ? LIKENESS_CERTAIN
                                                 : LIKENESS_LIKELY;
    while (span_skip(&parser->rest, ",")) {
        Span key;
        if (!take_key(parser, &key))
            return false;
        visit(parser, key, take_until(parser, ", ", IN_KEY), PART_TAG);
    }
    return measurement.length > 0 && span_skip_any(&parser->rest, " ");
}

static bool take_record(PointParser *parser)
{
    Likeness likeness;
    if (!take_series(parser, &likeness))
        return false;
    do {
        Span key, value;
        if (!take_key(parser, &key) || !take_value(parser, &value))
            return false;
        visit(parser, key, value, PART_FIELD);
    } while (span_skip(&parser->rest, ","));
    size_t insert_at = parser->record.length - parser->rest.length;
    Span time = span_trim(parser->rest);
    Span digits = time;
    if (time.length > 1)
        span_skip(&digits, "-");
    if (time.length > 0 &&
        (!span_skip_any(&parser->rest, " ") || leading_digits(digits) < digits.length))
        return false;
    if (time.length > 0)
        visit(parser, span_of(POINT_TIME), time, PART_BUILT_IN);
    if (parser->walk) {
        parser->walk->insert_at = insert_at;
        parser->walk->empty = false;
        parser->walk->likeness = time.length > 0 ? LIKENESS_CERTAIN : likeness;
    }
    return true;
}

/* Without a `walk`, it only checks the form. */
static bool walk_record(Span record, Walk *walk, Error *error)
{
    PointParser parser = {.record = record, .rest = record, .walk = walk};
    return take_record(&parser) ||
           FAIL_ROW(error,
                    "the line is not line protocol: it goes wrong before %s; write it as "
                    "measurement,tag=a field=1.5 timestamp",
                    parser.rest.length ? quoted(parser.rest).text : "its end");
}

static bool unclosed(const Layout *layout, Span record)
{
    (void)layout;
    PointParser parser = {.record = record, .rest = record};
    return !take_record(&parser) && parser.in_string;
}

static void add_label(const Layout *layout, Span name, Buffer *out)
{
    (void)layout;
    buffer_add_char(out, ',');
    add_escaped(out, name, '\\', IN_KEY);
    buffer_add_char(out, '=');
}

static void add_text(const Layout *layout, Span text, Buffer *out)
{
    (void)layout;
    buffer_add_char(out, '"');
    add_escaped(out, text, '\\', IN_STRING);
    buffer_add_char(out, '"');
}

typedef struct {
    Span key, whole;
} Tag;

static bool take_tag(PointParser *parser, Tag *tag)
{
    const char *start = parser->rest.text;
    if (!span_skip(&parser->rest, ",") || !take_key(parser, &tag->key))
        return false;
    tag->whole = span_between(start, span_end(take_until(parser, ", ", IN_KEY)));
    return true;
}

static int compare_tags(const void *one, const void *other)
{
    Span a = ((const Tag *)one)->key, b = ((const Tag *)other)->key;
    int order = memcmp(a.text, b.text, a.length < b.length ? a.length : b.length);
    if (order == 0 && a.length != b.length)
        return a.length < b.length ? -1 : 1;
    return order ? order : (a.text > b.text) - (a.text < b.text);
}

Span line_protocol_series(Span point, Buffer *room)
{
    PointParser parser = {.record = point, .rest = point};
    span_skip_any(&parser.rest, " ");
    Span measurement = take_until(&parser, IN_MEASUREMENT, IN_MEASUREMENT);
    Tag tags[MAX_NAME_BYTES / 3]; /* a series with more is too long to be a key */
    size_t count = 0;
    bool sorted = true;
    for (; count < sizeof tags / sizeof *tags && take_tag(&parser, &tags[count]); count++)
        sorted = sorted && (count == 0 || compare_tags(&tags[count - 1], &tags[count]) < 0);
    if (sorted)
        return span_between(measurement.text, parser.rest.text);
    qsort(tags, count, sizeof *tags, compare_tags);
    room->length = 0;
    buffer_add_span(room, measurement);
    for (size_t i = 0; i < count; i++)
        buffer_add_span(room, tags[i].whole);
    return buffer_span(room);
}

/* A series cannot hold a line end, so that is spelt out, as InfluxDB's clients do. */
static void add_in_series(Span text, const char *escaped, Buffer *out)
{
    for (size_t i = 0; i < text.length; i++) {
        if (is_among(text.text[i], "\r\n"))
            buffer_add_text(out, text.text[i] == '\n' ? "\\n" : "\\r");
        else
            add_escaped(out, (Span){text.text + i, 1}, '\\', escaped);
    }
}

void line_protocol_add_measurement(Span measurement, Buffer *out)
{
    add_in_series(measurement, IN_MEASUREMENT, out);
}

void line_protocol_add_tag(Span key, Span value, Buffer *out)
{
    add_label(NULL, key, out);
    add_in_series(value, IN_KEY, out);
}

const Syntax line_protocol_syntax = {
    .walk = walk_record,
    .unclosed = unclosed,
    .add_label = add_label,
    .add_text = add_text,
    .closing = "",
    .integer_suffix = "i",
};

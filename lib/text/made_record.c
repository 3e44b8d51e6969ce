#include "text/made_record.h"

#include <limits.h>

#include "text/line_protocol.h"
#include "text/number.h"
#include "text/scan.h"

/* Would JSON and line protocol both take it without quotes? */
static bool is_plain_value(Span text)
{
    if (span_equal(text, span_of("true")) || span_equal(text, span_of("false")))
        return true;
    span_skip(&text, "-");
    size_t digits = leading_digits(text);
    if (digits == 0 || (digits > 1 && *text.text == '0'))
        return false;
    text = span_after(text, digits);
    if (span_skip(&text, ".") && !span_skip_any(&text, "0123456789"))
        return false;
    if (span_skip(&text, "e") || span_skip(&text, "E")) {
        if (!span_skip(&text, "-"))
            span_skip(&text, "+");
        return text.length > 0 && leading_digits(text) == text.length;
    }
    return text.length == 0;
}

static void add_label(const Fields *fields, Span name, bool *empty, Buffer *out)
{
    size_t start = out->length;
    fields->syntax->add_label(fields->layout, name, out);
    if (*empty && !out->failed)
        memmove(out->data + start, out->data + start + 1, --out->length - start);
    *empty = false;
}

static void add_value(const Fields *fields, const MadeCell *cell, Buffer *out)
{
    const NamedSlot *named = &fields->named[cell->slot];
    bool null =
        fields->layout->format == FORMAT_JSON_LINES && span_equal(cell->text, span_of("null"));
    if (null || ((named->last.bare || named->numbered) && is_plain_value(cell->text)))
        buffer_add_span(out, cell->text);
    else
        fields->syntax->add_text(fields->layout, cell->text, out);
}

/* The cell's name, up to and with the dot that ends its object inside `parent`; or `parent`. */
static Span object_within(const Fields *fields, const MadeCell *cell, Span parent)
{
    const NamedSlot *named = &fields->named[cell->slot];
    Span rest = span_after(named->name, parent.length);
    const char *dot = memchr(rest.text, '.', rest.length);
    /* If some dots belong to a name, nothing shows which. A flat name reads the same. */
    bool nested = dot && span_count(named->name, '.') == named->last.nesting;
    return nested ? span_between(named->name.text, dot + 1) : parent;
}

static bool lies_in(const Fields *fields, const MadeCell *cell, Span object)
{
    const NamedSlot *named = &fields->named[cell->slot];
    return object.length == 0 || (named->name.length >= object.length &&
                                  span_count(named->name, '.') == named->last.nesting &&
                                  span_equal((Span){named->name.text, object.length}, object));
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the JSON read. */
static void add_member(const Fields *fields, MadeCells cells, const MadeCell *cell, Span object,
                       Buffer *out);

/* The name, within `object`, of the member that is or holds the cell. */
static Span member_name(const Fields *fields, const MadeCell *cell, Span object)
{
    Span inner = object_within(fields, cell, object);
    return inner.length == object.length
               ? span_after(fields->named[cell->slot].name, object.length)
               : span_between(inner.text + object.length, span_end(inner) - 1);
}

/* Gives whether there were none. */
static bool add_members(const Fields *fields, MadeCells cells, Span object, Buffer *out)
{
    bool empty = true;
    for (const MadeCell *cell = cells.items; cell < cells.items + cells.count; cell++) {
        if (!lies_in(fields, cell, object))
            continue;
        Span inner = object_within(fields, cell, object);
        const MadeCell *first = cells.items;
        while (!lies_in(fields, first, inner))
            first++;
        if (inner.length > object.length && first < cell)
            continue;
        add_label(fields, member_name(fields, cell, object), &empty, out);
        add_member(fields, cells, cell, object, out);
    }
    return empty;
}

/* Each keeps its index, with nulls before it. */
static void add_elements(const Fields *fields, MadeCells cells, Span array, Buffer *out)
{
    for (uint64_t next = 0;; next++) {
        const MadeCell *nearest = NULL;
        uint64_t least = MAX_RECORD_BYTES, index;
        for (const MadeCell *cell = cells.items; cell < cells.items + cells.count; cell++)
            if (lies_in(fields, cell, array) &&
                number_parse_integer(member_name(fields, cell, array), &index) && index >= next &&
                index < least) {
                nearest = cell;
                least = index;
            }
        if (!nearest)
            return;
        buffer_add_text(out, next > 0 ? "," : "");
        for (; next < least; next++)
            buffer_add_text(out, "null,");
        add_member(fields, cells, nearest, array, out);
    }
}

static void add_member(const Fields *fields, MadeCells cells, const MadeCell *cell, Span object,
                       Buffer *out)
{
    Span inner = object_within(fields, cell, object);
    size_t depth = span_count(object, '.');
    if (inner.length == object.length) {
        add_value(fields, cell, out);
    } else if (depth < CHAR_BIT && fields->named[cell->slot].last.arrays >> depth & 1) {
        buffer_add_char(out, '[');
        add_elements(fields, cells, inner, out);
        buffer_add_char(out, ']');
    } else {
        buffer_add_char(out, '{');
        add_members(fields, cells, inner, out);
        buffer_add_char(out, '}');
    }
}
/* NOLINTEND(misc-no-recursion) */

typedef enum { IN_NOTHING, IN_SERIES, IN_MEASUREMENT, IN_TAG, IN_FIELD, IN_TIMESTAMP } PointPlace;

static PointPlace place_in_point(const Fields *fields, const MadeCell *cell)
{
    if (cell->text.length == 0)
        return IN_NOTHING;
    if (cell->slot == SERIES_SLOT)
        return IN_SERIES;
    const NamedSlot *named = &fields->named[cell->slot];
    /* Only a string can end in a backslash. */
    if (span_ends(cell->text, "\\") || (named->last.kind == PART_FIELD && !cell->is_key))
        return IN_FIELD;
    if (span_equal(named->name, span_of(POINT_MEASUREMENT)))
        return IN_MEASUREMENT;
    bool timestamp = named->last.kind < PART_TAG && span_equal(named->name, span_of(POINT_TIME));
    return timestamp ? IN_TIMESTAMP : IN_TAG;
}

static const MadeCell *find_in_point(const Fields *fields, MadeCells cells, PointPlace place)
{
    for (size_t i = 0; i < cells.count; i++)
        if (place_in_point(fields, &cells.items[i]) == place)
            return &cells.items[i];
    return NULL;
}

static bool begin_point(const Fields *fields, MadeCells cells, Buffer *out)
{
    const MadeCell *series = find_in_point(fields, cells, IN_SERIES);
    const MadeCell *measurement = find_in_point(fields, cells, IN_MEASUREMENT);
    if (series)
        buffer_add_span(out, series->text);
    else
        line_protocol_add_measurement(measurement ? measurement->text : span_of("esn"), out);
    for (size_t i = 0; i < cells.count; i++) {
        const MadeCell *cell = &cells.items[i];
        if (place_in_point(fields, cell) == IN_TAG &&
            !(series && fields->named[cell->slot].last.kind == PART_TAG))
            line_protocol_add_tag(fields->named[cell->slot].name, cell->text, out);
    }
    buffer_add_char(out, ' ');
    bool empty = true;
    for (size_t i = 0; i < cells.count; i++) {
        const MadeCell *cell = &cells.items[i];
        if (place_in_point(fields, cell) != IN_FIELD)
            continue;
        add_label(fields, fields->named[cell->slot].name, &empty, out);
        add_value(fields, cell, out);
    }
    return empty;
}

bool made_record_begin(const Fields *fields, MadeCells cells, Buffer *out)
{
    if (fields->layout->format == FORMAT_LINE_PROTOCOL)
        return begin_point(fields, cells, out);
    buffer_add_text(out, fields->syntax->opening);
    return cells.count == 0 || add_members(fields, cells, span_of(""), out);
}

void made_record_end(const Fields *fields, MadeCells cells, Buffer *out)
{
    const MadeCell *time = fields->layout->format == FORMAT_LINE_PROTOCOL
                               ? find_in_point(fields, cells, IN_TIMESTAMP)
                               : NULL;
    if (time) {
        buffer_add_char(out, ' ');
        buffer_add_span(out, time->text);
    }
    buffer_add_text(out, fields->syntax->closing);
    buffer_add_char(out, '\n');
}

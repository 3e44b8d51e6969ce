/* Labelled values, as for Arduino's serial plotter or in logfmt: temp:21.5,hum:40 or a=1 b=2. */
#include "text/scan.h"
#include "text/syntax.h"

#define ASSIGNMENTS ":="
#define DIVIDERS "\t;|,"

static Span take_until(Span *rest, const char *stops)
{
    Span taken = {rest->text, 0};
    while (taken.length < rest->length && !is_among(rest->text[taken.length], stops))
        taken.length++;
    *rest = span_after(*rest, taken.length);
    return taken;
}

static bool take_pair(Span *rest, Walk *walk)
{
    Span name = span_trim(take_until(rest, ASSIGNMENTS DIVIDERS "\"{"));
    if (name.length == 0 || is_digit(*name.text) || rest->length == 0 ||
        !is_among(*rest->text, ASSIGNMENTS))
        return false;
    walk->assignment = *rest->text;
    *rest = span_after(*rest, 1);
    /* "a: 1" has a value, but in "a= b=1" it is empty. */
    if (walk->assignment == ':' || span_ends(span_between(name.text, rest->text), " ="))
        span_skip_blanks(rest);
    bool is_quoted = span_skip(rest, "\"");
    Span value = take_until(rest, is_quoted ? "\"" : SEPARATORS);
    if (is_quoted && !span_skip(rest, "\""))
        return false;
    Span after = *rest;
    Span unit = span_trim(take_until(&after, DIVIDERS));
    bool is_unit = !span_has_any(unit, ASSIGNMENTS " ") && leading_digits(unit) == 0;
    if (is_unit)
        *rest = after;
    walk->unit = is_unit ? unit : span_of("");
    walk->visit(walk->context, name, value, PART_FIELD);
    return true;
}

/* Arduino's serial monitor can put "10:15:01.120 -> " before each line. */
static void take_stamp(Span *rest, Walk *walk)
{
    Span after = *rest;
    if (leading_digits(after) == 0 || !span_skip_any(&after, "0123456789:."))
        return;
    Span stamp = span_between(rest->text, after.text);
    if (!span_skip(&after, " -> "))
        return;
    *rest = after;
    walk->unit = span_of("");
    walk->visit(walk->context, span_of("time"), stamp, PART_BUILT_IN);
}

static bool walk_record(Span record, Walk *walk, Error *error)
{
    Span rest = record;
    walk->likeness = LIKENESS_IF_WANTED;
    walk->empty = false;
    walk->separator = ',';
    take_stamp(&rest, walk);
    do {
        if (!take_pair(&rest, walk))
            return FAIL_ROW(error,
                            "the line %s is not labelled values such as a:1,b:2; mend it, "
                            "or give --format csv if it belongs to a table",
                            quoted(record).text);
        walk->insert_at = record.length - rest.length;
        const char *gap = rest.text;
        span_skip_any(&rest, SEPARATORS);
        if (rest.length > 0 && is_among(*gap, SEPARATORS))
            walk->separator = *gap;
    } while (rest.length > 0);
    return true;
}

/* The format has no escapes, so what would break it becomes _. */
static void add_without(Buffer *out, Span text, const char *breaking)
{
    for (size_t i = 0; i < text.length; i++)
        buffer_add_char(out, (char)(is_among(text.text[i], breaking) ? '_' : text.text[i]));
}

static void add_label(const Layout *layout, Span name, Buffer *out)
{
    buffer_add_char(out, layout->separator);
    add_without(out, name, ASSIGNMENTS DIVIDERS "\"{\r\n");
    buffer_add_char(out, layout->assignment);
}

static void add_text(const Layout *layout, Span text, Buffer *out)
{
    (void)layout;
    const char *quote = text.length == 0 || span_has_any(text, SEPARATORS) ? "\"" : "";
    buffer_add_text(out, quote);
    add_without(out, text, "\"\r\n");
    buffer_add_text(out, quote);
}

const Syntax labelled_syntax = {
    .walk = walk_record,
    .add_label = add_label,
    .add_text = add_text,
    .opening = "",
    .closing = "",
    .no_value = "nan",
    .integer_suffix = "",
};

/* JSON Lines: an object a line, whose nested values go by dotted names. */
#include <limits.h>

#include "text/chunk.h"
#include "text/json.h"
#include "text/number.h"
#include "text/scan.h"
#include "text/syntax.h"
#include "text/unicode.h"

enum { DEEPEST_NESTING = 64 };

typedef struct {
    const char *start;  /* of the object or array */
    size_t name_length; /* of its own name */
    uint64_t count;     /* of its members so far */
} Container;

typedef struct {
    Span record, rest;
    Walk *walk;
    Container open[DEEPEST_NESTING];
    size_t depth;
} JsonParser;

static inline bool take(JsonParser *parser, const char *token)
{
    span_skip_blanks(&parser->rest);
    return span_skip(&parser->rest, token);
}

static bool take_code_unit(Span *text, uint32_t *unit)
{
    if (!span_skip(text, "\\u") || text->length < 4)
        return false;
    *unit = 0;
    for (size_t i = 0; i < 4; i++) {
        char digit = text->text[i];
        if (!is_among(digit, "0123456789abcdefABCDEF"))
            return false;
        *unit =
            *unit << 4 | (uint32_t)(is_digit(digit) ? digit - '0' : lower_case(digit) - 'a' + 10);
    }
    *text = span_after(*text, 4);
    return true;
}

static bool take_escape(Span *text, uint32_t *character)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    if (is_among(text->text[1], letters)) {
        *character = (uint32_t)meanings[strchr(letters, text->text[1]) - letters];
        *text = span_after(*text, 2);
        return true;
    }
    if (!take_code_unit(text, character))
        return false;
    Span after = *text;
    uint32_t second;
    if (take_code_unit(&after, &second) && utf16_pair(*character, second)) {
        *character = utf16_pair(*character, second);
        *text = after;
    }
    if (*character == 0) /* names and labels end at a NUL */
        *character = REPLACEMENT_CHARACTER;
    return true;
}

static bool unescape(const JsonParser *parser, Span *text)
{
    char *room = parser->walk->room.data + (text->text - parser->record.text);
    size_t length = 0;
    while (text->length > 0) {
        uint32_t character;
        if (*text->text != '\\') {
            room[length++] = *text->text;
            *text = span_after(*text, 1);
        } else if (take_escape(text, &character)) {
            length += utf8_write(room + length, character);
        } else {
            return false;
        }
    }
    *text = (Span){room, length};
    return true;
}

/* Starts just inside the opening quote. */
static inline bool take_string(JsonParser *parser, Span *text)
{
    Span rest = parser->rest;
    bool escaped = false;
    size_t length = 0;
    for (; length < rest.length && rest.text[length] != '"'; length++) {
        if (rest.text[length] == '\\') {
            escaped = true;
            length++;
        }
    }
    if (length >= rest.length)
        return false;
    *text = (Span){rest.text, length};
    parser->rest = span_after(rest, length + 1);
    return !escaped || unescape(parser, text);
}

/* Python's NaN and Infinity are let through, to be read as missing and to be refused by name. */
static inline bool take_bare(JsonParser *parser, Span *text)
{
    static const char *const words[] = {"true",      "false", "null", "nan", "infinity",
                                        "-infinity", "inf",   "-inf", NULL};
    Span rest = parser->rest;
    bool numeric = true;
    size_t length = 0;
    for (; length < rest.length; length++) {
        char byte = rest.text[length];
        if (is_digit(byte) || byte == '.' || byte == '-' || byte == '+' || lower_case(byte) == 'e')
            continue;
        if (!is_letter(byte))
            break;
        numeric = false;
    }
    *text = (Span){rest.text, length};
    parser->rest = span_after(rest, length);
    return numeric ? length > 0 && is_digit(rest.text[length - 1]) : is_one_of(*text, words);
}

static void visit(const JsonParser *parser, Span value, PartKind kind)
{
    Walk *walk = parser->walk;
    walk->form.nesting = (uint8_t)(parser->depth - 1);
    walk->visit(walk->context, (Span){walk->name.length ? walk->name.data : "", walk->name.length},
                value, kind);
}

static bool take_value(JsonParser *parser)
{
    if (take(parser, "{") || take(parser, "[")) {
        if (parser->depth == DEEPEST_NESTING)
            return false;
        if (parser->depth > 0 && parser->depth <= CHAR_BIT) {
            unsigned bit = 1U << (parser->depth - 1), outer = parser->walk->form.arrays & (bit - 1);
            parser->walk->form.arrays =
                (uint8_t)(parser->rest.text[-1] == '[' ? outer | bit : outer);
        }
        parser->open[parser->depth++] =
            (Container){.start = parser->rest.text - 1, .name_length = parser->walk->name.length};
        return true;
    }
    Span value;
    bool bare = !take(parser, "\"");
    if (!(bare ? take_bare(parser, &value) : take_string(parser, &value)))
        return false;
    parser->walk->form.bare = bare;
    visit(parser, value, PART_FIELD);
    return true;
}

static bool take_member(JsonParser *parser, Container *container)
{
    Buffer *name = &parser->walk->name;
    if (container->count > 0 && !take(parser, ","))
        return false;
    if (parser->depth > 1)
        buffer_add_char(name, '.');
    Span key;
    if (*container->start == '[')
        number_add_integer(name, container->count);
    else if (take(parser, "\"") && take_string(parser, &key) && take(parser, ":"))
        buffer_add_short(name, key);
    else
        return false;
    container->count++;
    return take_value(parser);
}

static bool take_object(JsonParser *parser)
{
    span_skip_blanks(&parser->rest);
    if (!span_starts(parser->rest, "{") || !take_value(parser))
        return false;
    while (parser->depth > 0) {
        Container *container = &parser->open[parser->depth - 1];
        parser->walk->name.length = container->name_length;
        parser->walk->insert_at = parser->record.length - parser->rest.length;
        if (*container->start == '{' ? !take(parser, "}") : !take(parser, "]")) {
            if (!take_member(parser, container))
                return false;
        } else if (--parser->depth > 0) {
            visit(parser, span_between(container->start, parser->rest.text), PART_CONTAINER);
        }
    }
    parser->walk->empty = parser->open[0].count == 0;
    span_skip_blanks(&parser->rest);
    return parser->rest.length == 0;
}

static bool walk_record(Span record, Walk *walk, Error *error)
{
    JsonParser parser;
    parser.record = parser.rest = record;
    parser.walk = walk;
    parser.depth = 0;
    walk->likeness = LIKENESS_CERTAIN;
    if (take_object(&parser))
        return true;
    if (parser.depth == DEEPEST_NESTING)
        return FAIL_ROW(error, "the object is nested %d deep; flatten it", DEEPEST_NESTING);
    return FAIL_ROW(error,
                    "the line is not one whole JSON object: it goes wrong at byte %zu, %s; "
                    "mend it, or put each object on a line of its own, as jq -c does",
                    record.length - parser.rest.length + 1,
                    parser.rest.length ? quoted(parser.rest).text : "its end");
}

static void add_label(const Layout *layout, Span name, Buffer *out)
{
    (void)layout;
    buffer_add_char(out, ',');
    json_add_text(out, name);
    buffer_add_char(out, ':');
}

static void add_text(const Layout *layout, Span text, Buffer *out)
{
    (void)layout;
    json_add_text(out, text);
}

const Syntax json_lines_syntax = {
    .walk = walk_record,
    .add_label = add_label,
    .add_text = add_text,
    .opening = "{",
    .closing = "}",
    .no_value = "null",
    .integer_suffix = "",
};

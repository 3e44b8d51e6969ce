#include "export/c_source.h"

#include <ctype.h>
#include <stdlib.h>

#include "text/number.h"

typedef struct {
    Span name, paragraph;
    bool copied;
} Definition;

/* A comment, a name or number, or else one character. */
static Span token_at(const char *text)
{
    const char *end = text;
    if (strncmp(text, "/*", 2) == 0)
        end = strstr(text, "*/") + 2;
    else
        while (isalnum(*end) || *end == '_' || *end == '@')
            end++;
    return (Span){text, end > text ? (size_t)(end - text) : 1};
}

#define FOREACH_TOKEN(token, span)                                                                 \
    for (Span token = token_at((span).text); (token).text < (span).text + (span).length;           \
         (token) = token_at((token).text + (token).length))

/* A paragraph defines its macros, its enumerators, and any name outside brackets before ( [ or ; */
static void learn_paragraph(CSource *source, Span paragraph)
{
    int depth = 0;
    bool in_directive = false, in_enum = false, in_value = false;
    Span previous = {0};
    FOREACH_TOKEN (token, paragraph) {
        char first = *token.text;
        in_directive = first == '#' || (in_directive && first != '\n');
        in_enum |= span_equal(token, span_of("enum"));
        in_value = first == '=' || (in_value && first != ',');
        depth += (strchr("([{", first) != NULL) - (strchr(")]}", first) != NULL);
        if (!isalpha(first) && first != '@')
            continue;
        bool declared =
            depth == 0 ? strchr("([;", token.text[token.length]) != NULL : in_enum && !in_value;
        if (in_directive ? span_equal(previous, span_of("define")) : declared)
            buffer_add(&source->definitions, &(Definition){token, paragraph, false},
                       sizeof(Definition));
        previous = token;
    }
}

void c_learn(CSource *source, const char *text)
{
    while (*(text += strspn(text, "\n"))) {
        const char *end = strstr(text, "\n\n");
        size_t length = end ? (size_t)(end - text) : strlen(text);
        learn_paragraph(source, (Span){text, length});
        text += length;
    }
}

static Definition *definitions_end(const CSource *source)
{
    return (Definition *)(source->definitions.data + source->definitions.length);
}

static Definition *find(const CSource *source, Span name)
{
    for (Definition *at = (Definition *)source->definitions.data; at < definitions_end(source);
         at++)
        if (span_equal(at->name, name))
            return at;
    return NULL;
}

/* Returns the length that it took, which for a hexadecimal fraction is more than the token's. */
static size_t add_token(const CSource *source, Span token)
{
    if (strncmp(token.text, "0x", 2) == 0) {
        char *end;
        c_add_number(source->out, PRECISION_F64, strtod(token.text, &end));
        return (size_t)(end - token.text);
    }
    size_t is_public = *token.text == '@';
    if (is_public || find(source, token))
        buffer_printf(source->out, "%s%s", source->prefix, is_public ? "" : "_p_");
    buffer_add(source->out, token.text + is_public, token.length - is_public);
    return token.length;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are paragraphs */
void c_define(const CSource *source, Span name)
{
    const Definition *wanted = find(source, name);
    if (!wanted || wanted->copied)
        return;
    for (Definition *at = (Definition *)source->definitions.data; at < definitions_end(source);
         at++)
        at->copied |= at->paragraph.text == wanted->paragraph.text;
    FOREACH_TOKEN (token, wanted->paragraph)
        c_define(source, token);
    FOREACH_TOKEN (token, wanted->paragraph)
        token.length = add_token(source, token);
    buffer_add_text(source->out, "\n\n");
}

void c_add(const CSource *source, const char *text)
{
    for (; *text; text++) {
        if (*text == '@')
            buffer_add_text(source->out, source->prefix);
        else
            buffer_add_char(source->out, *text);
    }
}

/* Decimal, since C++ has hexadecimal fractions only from C++17. */
void c_add_number(Buffer *out, Precision precision, double value)
{
    size_t at = out->length;
    if (precision == PRECISION_F32)
        number_add_float_marked(out, (float)value, '.');
    else
        number_add_double(out, value);
    while (at < out->length && out->data[at] != '.' && out->data[at] != 'e')
        at++;
    if (at == out->length)
        buffer_add_text(out, ".0");
    if (precision == PRECISION_F32)
        buffer_add_char(out, 'f');
}

/* A ? could begin a trigraph, and a * could end a comment that someone puts around the text. */
void c_add_string(Buffer *out, Span text)
{
    buffer_add_char(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.text[i];
        if (byte < ' ' || byte > '~' || strchr("\"\\?*", byte))
            buffer_printf(out, "\\%03o", byte);
        else
            buffer_add_char(out, (char)byte);
    }
    buffer_add_char(out, '"');
}

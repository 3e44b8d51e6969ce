#include "export/c_source.h"

#include "text/number.h"

static void add_character(const CSource *source, char character)
{
    if (character == '@')
        buffer_add_text(source->out, source->prefix);
    else
        buffer_add_char(source->out, character);
}

void c_add(const CSource *source, const char *text)
{
    for (; *text; text++)
        add_character(source, *text);
}

void c_add_with(const CSource *source, const char *text, const double *reals)
{
    for (; *text; text++) {
        if (*text == '$')
            c_add_number(source->out, source->precision, *reals++);
        else
            add_character(source, *text);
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

#include "text/json.h"

#include <math.h>

#include "text/number.h"
#include "text/scan.h"
#include "text/unicode.h"

void json_add_text(Buffer *out, Span text)
{
    buffer_add_char(out, '"');
    while (text.length > 0) {
        uint32_t character;
        size_t length = utf8_next(text, &character);
        if (character == '"' || character == '\\')
            buffer_add_char(out, '\\');
        if (character < ' ')
            buffer_printf(out, "\\u%04x", (unsigned)character);
        else
            utf8_add(out, length ? character : REPLACEMENT_CHARACTER);
        text = span_after(text, length ? length : 1);
    }
    buffer_add_char(out, '"');
}

void json_add_number(Buffer *out, double value)
{
    if (isfinite(value))
        number_add_double(out, value);
    else
        buffer_add_text(out, "null");
}

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    error->kind = kind;
}

void error_prefix(Error *error, const char *format, ...)
{
    Error place, reason = *error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(place.text, sizeof place.text, format, arguments);
    va_end(arguments);
    error_set(error, reason.kind, "%s%s", place.text, reason.text);
}

Quoted quoted(Span text)
{
    Quoted result = {"\""};
    size_t used = 1;
    size_t i = 0;
    for (; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.text[i];
        bool inside_character = (byte & 0xc0) == 0x80;
        if (used + (inside_character ? 8 : 16) > sizeof result.text)
            break;
        if (byte < ' ' || byte == 0x7f)
            used += (size_t)snprintf(result.text + used, 5, "\\x%02x", byte);
        else
            result.text[used++] = (char)byte;
    }
    (void)snprintf(result.text + used, sizeof result.text - used, "%s\"",
                   i < text.length ? "..." : "");
    return result;
}

void report_at(Level level, const Reporter *reporter, const char *format, ...)
{
    if (!reporter || !reporter->say || (reporter->quiet && level != LEVEL_FAILURE))
        return;
    Error message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    reporter->say(reporter->context, level, message.text);
}

void report_progress(const Reporter *reporter, const char *what, double done, double total)
{
    if (reporter && reporter->progress)
        reporter->progress(reporter->context, what, done, total);
}

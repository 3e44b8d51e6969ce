/* Small steps over text, in ASCII whatever the locale. */
#ifndef ESN_TEXT_SCAN_H
#define ESN_TEXT_SCAN_H

#include "base/span.h"

static inline bool is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

static inline const char *span_end(Span text)
{
    return text.text + text.length;
}

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static inline Span span_after(Span text, size_t count)
{
    return (Span){text.text + count, text.length - count};
}

#endif

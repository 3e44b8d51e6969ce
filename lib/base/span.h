/* Borrowed text that need not end in a NUL. */
#ifndef ESN_BASE_SPAN_H
#define ESN_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t length;
} Span;

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

static inline bool span_equal(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

#endif

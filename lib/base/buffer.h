/* Growable bytes. A failed allocation sticks, so a run of appends needs only one check. */
#ifndef ESN_BASE_BUFFER_H
#define ESN_BASE_BUFFER_H

#include "base/error.h"

/* Start from {0}. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} Buffer;

char *buffer_grow(Buffer *buffer, size_t more);

/* Room for `more` bytes at the end, or NULL. The caller adds what it used to `length`. */
static inline char *buffer_room(Buffer *buffer, size_t more)
{
    if (more < buffer->capacity - buffer->length)
        return buffer->data + buffer->length;
    return buffer_grow(buffer, more);
}

static inline void buffer_add(Buffer *buffer, const void *bytes, size_t count)
{
    char *end = buffer_room(buffer, count);
    if (end && count > 0) {
        memcpy(end, bytes, count);
        buffer->length += count;
    }
}

static inline void buffer_add_char(Buffer *buffer, char byte)
{
    buffer_add(buffer, &byte, 1);
}

static inline void buffer_add_span(Buffer *buffer, Span text)
{
    buffer_add(buffer, text.text, text.length);
}

static inline void buffer_add_text(Buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

static inline Span buffer_span(const Buffer *buffer)
{
    return (Span){buffer->data, buffer->length};
}

/* Leaves a NUL after the text. */
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
bool buffer_check(const Buffer *buffer, Error *error);
void buffer_free(Buffer *buffer);

#endif

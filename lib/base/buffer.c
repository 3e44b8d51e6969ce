#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

char *buffer_grow(Buffer *buffer, size_t more)
{
    char *data = NULL;
    size_t capacity = 0;
    if (more < SIZE_MAX / 4 - buffer->length) {
        capacity = max_size(buffer->length + more + VECTOR_BYTES, buffer->capacity * 2);
        data = realloc(buffer->data, capacity);
    }
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->length;
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = length < 0 ? NULL : buffer_room(buffer, (size_t)length + 1);
    if (!end) {
        buffer->failed = true;
        return;
    }
    va_start(arguments, format);
    (void)vsnprintf(end, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->length += (size_t)length;
}

bool buffer_check(const Buffer *buffer, Error *error)
{
    return !buffer->failed || FAIL_MEMORY(error);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

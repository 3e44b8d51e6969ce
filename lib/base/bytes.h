/* Little-endian values in and out of memory. */
#ifndef ESN_BASE_BYTES_H
#define ESN_BASE_BYTES_H

#include <stdint.h>

#include "base/buffer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "states are used where they lie in a frame, so the host must be little-endian");

static inline void put_u32(Buffer *buffer, uint32_t value)
{
    buffer_add(buffer, &value, sizeof value);
}

static inline void put_u64(Buffer *buffer, uint64_t value)
{
    buffer_add(buffer, &value, sizeof value);
}

static inline void put_f64(Buffer *buffer, double value)
{
    buffer_add(buffer, &value, sizeof value);
}

/* A u32 length, then the bytes. */
static inline void put_text(Buffer *buffer, Span text)
{
    put_u32(buffer, (uint32_t)text.length);
    buffer_add_span(buffer, text);
}

/* Reading past the end gives zeros and sets `failed`, so a run of reads needs only one check. */
typedef struct {
    Span rest;
    bool failed;
} Cursor;

static inline Span take_span(Cursor *cursor, size_t length)
{
    if (length > cursor->rest.length) {
        cursor->failed = true;
        return (Span){"", 0};
    }
    Span taken = {cursor->rest.text, length};
    cursor->rest.text += length;
    cursor->rest.length -= length;
    return taken;
}

static inline void take_bytes(Cursor *cursor, void *bytes, size_t count)
{
    Span taken = take_span(cursor, count);
    if (taken.length == count)
        memcpy(bytes, taken.text, count);
    else
        memset(bytes, 0, count);
}

static inline uint32_t take_u32(Cursor *cursor)
{
    uint32_t value;
    take_bytes(cursor, &value, sizeof value);
    return value;
}

static inline uint64_t take_u64(Cursor *cursor)
{
    uint64_t value;
    take_bytes(cursor, &value, sizeof value);
    return value;
}

static inline double take_f64(Cursor *cursor)
{
    double value;
    take_bytes(cursor, &value, sizeof value);
    return value;
}

/* A u32 that must not exceed `most`. */
static inline uint32_t take_at_most(Cursor *cursor, uint32_t most)
{
    uint32_t value = take_u32(cursor);
    cursor->failed |= value > most;
    return value > most ? 0 : value;
}

static inline Span take_text(Cursor *cursor, uint32_t longest)
{
    return take_span(cursor, take_at_most(cursor, longest));
}

/* True when every read succeeded and nothing is left. */
static inline bool cursor_done(const Cursor *cursor)
{
    return !cursor->failed && cursor->rest.length == 0;
}

#endif

/* Sixteen bytes of text at a time. */
#ifndef ESN_TEXT_CHUNK_H
#define ESN_TEXT_CHUNK_H

#include <stdint.h>

#include "base/buffer.h"

enum { CHUNK_BYTES = 16 };

typedef signed char Chunk __attribute__((vector_size(CHUNK_BYTES)));

static inline Chunk chunk_load(const char *at)
{
    Chunk chunk;
    memcpy(&chunk, at, sizeof chunk);
    return chunk;
}

/* Up to eight bytes, the first lowest. Overlapping loads spare a loop and a read past the end. */
static inline uint64_t word_load_short(Span text)
{
    if (text.length >= 4) {
        uint32_t first;
        uint32_t last;
        memcpy(&first, text.text, 4);
        memcpy(&last, text.text + text.length - 4, 4);
        return first | (uint64_t)last << 8 * (text.length - 4);
    }
    if (text.length == 0)
        return 0;
    const unsigned char *bytes = (const unsigned char *)text.text;
    size_t middle = text.length / 2;
    size_t last = text.length - 1;
    return bytes[0] | (uint64_t)bytes[middle] << 8 * middle | (uint64_t)bytes[last] << 8 * last;
}

/* Fewer bytes than a chunk, then zeros. */
static inline Chunk chunk_load_short(Span text)
{
    typedef uint64_t Halves __attribute__((vector_size(CHUNK_BYTES)));
    if (text.length <= 8)
        return (Chunk)(Halves){word_load_short(text), 0};
    uint64_t first;
    uint64_t last;
    memcpy(&first, text.text, 8);
    memcpy(&last, text.text + text.length - 8, 8);
    return (Chunk)(Halves){first, last >> 8 * (CHUNK_BYTES - text.length)};
}

/* A bit for each byte where a comparison held, the first byte's lowest. */
static inline unsigned chunk_bits(Chunk held)
{
#ifdef __SSE2__
    typedef char Plain __attribute__((vector_size(CHUNK_BYTES)));
    return (unsigned)__builtin_ia32_pmovmskb128((Plain)held);
#else
    uint64_t halves[2];
    memcpy(halves, &held, sizeof halves);
    const uint64_t weights = UINT64_C(0x8040201008040201);
    const uint64_t add_bytes = UINT64_C(0x0101010101010101);
    return (unsigned)((halves[0] & weights) * add_bytes >> 56 |
                      ((halves[1] & weights) * add_bytes >> 56) << 8);
#endif
}

static inline unsigned chunk_find(Chunk chunk, char one, char other)
{
    return chunk_bits((chunk == (signed char)one) | (chunk == (signed char)other));
}

/* The first of either byte from `at` on, or `end`. */
static inline const char *find_either(const char *at, const char *end, char one, char other)
{
    for (; end - at >= CHUNK_BYTES; at += CHUNK_BYTES) {
        unsigned found = chunk_find(chunk_load(at), one, other);
        if (found)
            return at + __builtin_ctz(found);
    }
    size_t left = (size_t)(end - at);
    return at +
           __builtin_ctz(chunk_find(chunk_load_short((Span){at, left}), one, other) | 1U << left);
}

static inline const char *find_byte(const char *at, const char *end, char byte)
{
    return find_either(at, end, byte, byte);
}

/* span_equal for the hottest loops, since musl's memcmp goes byte by byte. */
static inline __attribute__((always_inline)) bool span_equal_quickly(Span one, Span other)
{
    if (one.length != other.length)
        return false;
    if (one.length < CHUNK_BYTES)
        return chunk_bits(chunk_load_short(one) != chunk_load_short(other)) == 0;
    for (size_t at = 0; at < one.length - CHUNK_BYTES; at += CHUNK_BYTES)
        if (chunk_bits(chunk_load(one.text + at) != chunk_load(other.text + at)))
            return false;
    return chunk_bits(chunk_load(one.text + one.length - CHUNK_BYTES) !=
                      chunk_load(other.text + one.length - CHUNK_BYTES)) == 0;
}

/* The last step overlaps the one before. */
static inline void copy_in_steps(char *to, Span text, size_t step)
{
    for (size_t at = 0; at + step < text.length; at += step)
        memcpy(to + at, text.text + at, step);
    memcpy(to + text.length - step, text.text + text.length - step, step);
}

/* buffer_add_span for short texts, where musl's memcpy takes longer to start than to copy. */
static inline __attribute__((always_inline)) void buffer_add_short(Buffer *out, Span text)
{
    char *to = buffer_room(out, text.length);
    if (!to)
        return;
    out->length += text.length;
    if (text.length >= CHUNK_BYTES)
        copy_in_steps(to, text, CHUNK_BYTES);
    else if (text.length >= 8)
        copy_in_steps(to, text, 8);
    else if (text.length >= 4)
        copy_in_steps(to, text, 4);
    else if (text.length > 0)
        copy_in_steps(to, text, 1);
}

#endif

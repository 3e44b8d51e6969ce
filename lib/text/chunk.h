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

/* Fewer bytes than a chunk, then zeros. Overlapping loads spare a loop and a read past the end. */
static inline Chunk chunk_load_short(Span text)
{
    typedef uint64_t Halves __attribute__((vector_size(CHUNK_BYTES)));
    uint64_t first = 0;
    uint64_t last = 0;
    if (text.length > 8) {
        memcpy(&first, text.text, 8);
        memcpy(&last, text.text + text.length - 8, 8);
        return (Chunk)(Halves){first, last >> 8 * (CHUNK_BYTES - text.length)};
    }
    if (text.length >= 4) {
        memcpy(&first, text.text, 4);
        memcpy(&last, text.text + text.length - 4, 4);
        return (Chunk)(Halves){first | last << 8 * (text.length - 4), 0};
    }
    for (size_t i = 0; i < text.length; i++)
        first |= (uint64_t)(unsigned char)text.text[i] << 8 * i;
    return (Chunk)(Halves){first, 0};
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

/* buffer_add_span for short texts, where musl's memcpy takes longer to start than to copy. */
static inline void buffer_add_short(Buffer *out, Span text)
{
    char *to = buffer_room(out, text.length);
    if (!to)
        return;
    out->length += text.length;
    size_t step = text.length >= CHUNK_BYTES ? CHUNK_BYTES : text.length >= 4 ? 4 : 1;
    for (size_t done = 0; done < text.length; done += step) {
        size_t at = done + step <= text.length ? done : text.length - step;
        if (step == CHUNK_BYTES)
            memcpy(to + at, text.text + at, CHUNK_BYTES);
        else if (step == 4)
            memcpy(to + at, text.text + at, 4);
        else
            to[at] = text.text[at];
    }
}

#endif

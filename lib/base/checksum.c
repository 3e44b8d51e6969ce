#include "base/checksum.h"

#include <pthread.h>
#include <string.h>

#include "base/cpu.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define CASTAGNOLI 0x82f63b78U

static uint32_t tables[8][256];

static void fill_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int slice = 0; slice < 8; slice++) {
            for (int bit = 0; bit < 8; bit++)
                crc = (crc >> 1) ^ (crc & 1 ? CASTAGNOLI : 0);
            tables[slice][byte] = crc;
        }
    }
}

static uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t by_table(uint32_t crc, const unsigned char *bytes, size_t count)
{
    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    (void)pthread_once(&filled, fill_tables);
    for (; count >= 8; bytes += 8, count -= 8) {
        uint64_t word = word_at(bytes) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            crc ^= tables[7 - i][(word >> 8 * i) & 0xff];
    }
    for (size_t i = 0; i < count; i++)
        crc = (crc >> 8) ^ tables[0][(crc ^ bytes[i]) & 0xff];
    return crc;
}

#ifdef __x86_64__
#define WITH_CRC __attribute__((target("sse4.2,pclmul")))

/* x^(8n - 33) modulo the polynomial: multiplying by it carries a CRC past n bytes. */
#define PAST_64 0x9e4addf8U
#define PAST_128 0xd3b6092U
#define PAST_192 0xab7aff2aU
#define PAST_256 0xb9e02b86U

WITH_CRC static __m128i carry(uint64_t crc, uint32_t past)
{
    return _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)crc), _mm_cvtsi64_si128(past), 0);
}

/*
 * One chain of CRC instructions would wait on itself, so each block runs four. The odd bytes go
 * first, where the blocks can start before they are done.
 */
WITH_CRC static uint32_t by_instruction(uint32_t start, const unsigned char *bytes, size_t count)
{
    for (; count % 8 > 0; bytes++, count--)
        start = _mm_crc32_u8(start, *bytes);
    uint64_t crc = start;
    for (; count % 256 > 0; bytes += 8, count -= 8)
        crc = _mm_crc32_u64(crc, word_at(bytes));
    for (; count > 0; bytes += 256, count -= 256) {
        uint64_t a = 0, b = 0, c = 0, d = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 64; i += 8) {
            a = _mm_crc32_u64(a, word_at(bytes + i));
            b = _mm_crc32_u64(b, word_at(bytes + i + 64));
            c = _mm_crc32_u64(c, word_at(bytes + i + 128));
            d = _mm_crc32_u64(d, word_at(bytes + i + 192));
        }
        __m128i sum = carry(a, PAST_192) ^ carry(b, PAST_128) ^ carry(c, PAST_64);
        crc = d ^ _mm_crc32_u64(0, (uint64_t)_mm_cvtsi128_si64(sum ^ carry(crc, PAST_256)));
    }
    return (uint32_t)crc;
}
#endif

uint32_t checksum(const void *bytes, size_t count)
{
#ifdef __x86_64__
    if (cpu_kernel() >= KERNEL_AVX2)
        return ~by_instruction(~0U, bytes, count);
#endif
    return ~by_table(~0U, bytes, count);
}

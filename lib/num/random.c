#include "num/random.h"

#include <math.h>

#include "base/digest.h"
#include "base/memory.h"
#include "num/elementary.h"

enum { CHACHA_BLOCK_BYTES = 64 };

void random_start(Random *random, uint64_t seed, const char *purpose)
{
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, &seed, sizeof seed);
    hasher_add(&hasher, purpose, strlen(purpose));
    Digest key = hasher_finish(&hasher);
    *random = (Random){.used = COUNT_OF(random->words)};
    memcpy(random->key, key.bytes, sizeof random->key);
}

static void refill(Random *random)
{
    static const unsigned char nonce[crypto_stream_chacha20_NONCEBYTES];
    static const unsigned char zeros[sizeof random->words];
    crypto_stream_chacha20_xor_ic((unsigned char *)random->words, zeros, sizeof zeros, nonce,
                                  random->next_block, random->key);
    random->next_block += sizeof zeros / CHACHA_BLOCK_BYTES;
    random->used = 0;
}

uint64_t random_bits(Random *random)
{
    if (random->used == COUNT_OF(random->words))
        refill(random);
    return random->words[random->used++];
}

uint64_t random_below(Random *random, uint64_t bound)
{
    uint64_t uneven = -bound % bound; /* 2^64 mod bound: these would favour the low values */
    uint64_t bits = random_bits(random);
    while (bits < uneven)
        bits = random_bits(random);
    return bits % bound;
}

/* Symmetric about a half, and never 0 or 1. */
static double open_unit(Random *random)
{
    return ((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

double random_uniform(Random *random, double low, double high)
{
    return low + (high - low) * open_unit(random);
}

/* Marsaglia's polar method. */
double random_normal(Random *random)
{
    for (;;) {
        double x = random_uniform(random, -1, 1);
        double y = random_uniform(random, -1, 1);
        double square = x * x + y * y;
        if (square < 1)
            return x * sqrt(-2 * portable_log(square) / square);
    }
}

double random_sign(Random *random)
{
    return random_bits(random) & 1 ? -1 : 1;
}

double random_laplace(Random *random)
{
    double size = -portable_log(open_unit(random));
    return random_sign(random) * size;
}

void noise_fill(Random *random, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = random_uniform(random, -1, 1);
}

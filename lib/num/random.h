/* One ChaCha20 stream per seed and purpose, so a change to one matrix leaves the others alone. */
#ifndef ESN_NUM_RANDOM_H
#define ESN_NUM_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Plain data: a copy goes on from the same place. */
typedef struct {
    unsigned char key[32];
    uint64_t next_block;
    uint64_t words[64];
    size_t used;
} Random;

void random_start(Random *random, uint64_t seed, const char *purpose);
uint64_t random_bits(Random *random);
/* `bound` is at least 1. */
uint64_t random_below(Random *random, uint64_t bound);
double random_uniform(Random *random, double low, double high);
double random_normal(Random *random);
/* -1 or 1. */
double random_sign(Random *random);
/* With density exp(-|x|) / 2. */
double random_laplace(Random *random);

/* The input that reservoirs are measured on: independent values, uniform on [-1, 1]. */
void noise_fill(Random *random, double *values, size_t count);

#endif

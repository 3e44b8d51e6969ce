/* Powers of ten in binary, for reading and printing numbers. */
#ifndef ESN_TEXT_POWERS_H
#define ESN_TEXT_POWERS_H

#include <stdint.h>

__extension__ typedef unsigned __int128 Wide;

enum {
    LEAST_POWER = -326,
    GREATEST_POWER = 324,
    GREATEST_EXACT_POWER = 55, /* from 0 up to here, 128 bits lose nothing */
};

/* The first 128 bits, rounded down. */
typedef struct {
    uint64_t high, low;
} Power;

extern const Power powers_of_ten[GREATEST_POWER - LEAST_POWER + 1];

/* floor(log2(10^power)) */
static inline int power_exponent(int power)
{
    return (power * 1741647) >> 19;
}

/* The top 128 of the product's 192 bits. */
static inline Wide power_times(Power power, uint64_t factor)
{
    return (Wide)power.high * factor + (((Wide)power.low * factor) >> 64);
}

#endif

#include "text/number.h"
#include "text/powers.h"
#include "text/scan.h"

enum {
    FIELD_DIGITS = 17,
    /* Whole words are stored and copied, so more is touched than is kept. */
    NUMBER_ROOM = 64,
    /* The digits before the mark, or minus the zeros after it, that need no exponent. */
    LEAST_PLAIN = -5,
    GREATEST_PLAIN = 17,
};

#define ZERO_CHARACTERS UINT64_C(0x3030303030303030)

typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

/* The product's whole part, made odd if it has a fraction. */
static inline uint64_t scale_to_odd(Power power, uint64_t factor)
{
    Wide product = power_times(power, factor);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/*
 * Giulietti's Schubfach method, for significand * 2^exponent. The values that round to it span
 * between one and ten units of the chosen decimal place, so at most one multiple of ten is among
 * them; failing that, the nearest unit is. `lopsided` is a power of two, nearer its lower
 * neighbour.
 */
static inline Decimal shortest(uint64_t significand, int exponent, bool lopsided)
{
    int place = (exponent * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    int shift = exponent + power_exponent(-place) + 1;
    Power power = powers_of_ten[-place - LEAST_POWER];
    power.low += place > 0 || -place > GREATEST_EXACT_POWER;
    uint64_t odd = significand & 1;
    /* In quarters of a unit. */
    uint64_t least = scale_to_odd(power, (4 * significand - 2 + lopsided) << shift) + odd;
    uint64_t exact = scale_to_odd(power, (4 * significand) << shift);
    uint64_t most = scale_to_odd(power, (4 * significand + 2) << shift) - odd;

    uint64_t tens = most / 40;
    uint64_t below = exact / 4;
    bool nearer_above = (exact & 3) + (below & 1) > 2;
    uint64_t units = below + ((4 * below < least) | (nearer_above & (4 * below + 4 <= most)));
    return (Decimal){40 * tens >= least ? 10 * tens : units, place};
}

/* Eight digits, a byte each, the first in the lowest; all lanes are divided at once. */
static inline uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | (value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (twos - 10 * tens) << 8;
}

static inline void store_digits(char *at, uint64_t spread)
{
    spread |= ZERO_CHARACTERS;
    memcpy(at, &spread, sizeof spread);
}

static char *write_integer(char *at, uint64_t value)
{
    char *end = at + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > at; value /= 10)
        *--digit = (char)('0' + value % 10);
    return end;
}

/* Writes FIELD_DIGITS digits, and counts those before the trailing zeros. */
static inline int write_field(char *at, uint64_t digits)
{
    uint64_t head = digits / 100000000;
    uint64_t middle = spread_digits(head % 100000000);
    uint64_t tail = spread_digits(digits % 100000000);
    *at = (char)('0' + head / 100000000);
    store_digits(at + 1, middle);
    store_digits(at + 9, tail);
    if (tail)
        return FIELD_DIGITS - __builtin_clzll(tail) / 8;
    return middle ? 9 - __builtin_clzll(middle) / 8 : 1;
}

/* Scales to FIELD_DIGITS digits. */
static inline Decimal fill_field(Decimal decimal)
{
    while (decimal.digits < UINT64_C(10000000000000))
        decimal = (Decimal){decimal.digits * 10000, decimal.exponent - 4};
    while (decimal.digits < UINT64_C(1000000000000000))
        decimal = (Decimal){decimal.digits * 10, decimal.exponent - 1};
    bool lacks_one = decimal.digits < UINT64_C(10000000000000000);
    return (Decimal){decimal.digits * (lacks_one ? 10 : 1), decimal.exponent - lacks_one};
}

static inline char *write_decimal(char *at, Decimal decimal, char mark)
{
    decimal = fill_field(decimal);
    int whole = decimal.exponent + FIELD_DIGITS;
    if (whole <= 0 && whole >= LEAST_PLAIN) {
        store_digits(at, 0);
        at[1] = mark;
        at += 2 - whole;
        return at + write_field(at, decimal.digits);
    }
    bool plain = whole > 0 && whole <= GREATEST_PLAIN;
    int before = plain ? whole : 1;
    int count = write_field(at + 1, decimal.digits);
    /* The barrier keeps this short loop from becoming a call to memmove. */
    for (int i = 0; i < before; i++) {
        at[i] = at[i + 1];
        __asm__("" ::: "memory");
    }
    at[before] = mark;
    at += count > before ? count + 1 : before;
    if (plain)
        return at;
    *at++ = 'e';
    if (whole < 1)
        *at++ = '-';
    return write_integer(at, (uint64_t)(whole < 1 ? 1 - whole : whole - 1));
}

/* Of the size, whatever the sign. Zero has no digits. */
static inline __attribute__((always_inline)) Decimal decimal_of(uint64_t bits, int fraction_bits,
                                                                int exponent_bits)
{
    uint64_t hidden = UINT64_C(1) << fraction_bits;
    uint64_t fraction = bits & (hidden - 1);
    int biased = (int)(bits >> fraction_bits) & ((1 << exponent_bits) - 1);
    int exponent = (biased ? biased : 1) - ((1 << (exponent_bits - 1)) - 1) - fraction_bits;
    uint64_t significand = biased ? hidden | fraction : fraction;
    return significand ? shortest(significand, exponent, fraction == 0 && biased > 1)
                       : (Decimal){0};
}

static inline __attribute__((always_inline)) void
add_binary(Buffer *out, uint64_t bits, int fraction_bits, int exponent_bits, char mark)
{
    char *at = buffer_room(out, NUMBER_ROOM);
    if (!at)
        return;
    *at = '-';
    at += bits >> (fraction_bits + exponent_bits);
    Decimal decimal = decimal_of(bits, fraction_bits, exponent_bits);
    if (decimal.digits == 0)
        *at++ = '0';
    else
        at = write_decimal(at, decimal, mark);
    out->length = (size_t)(at - out->data);
}

double number_rounded(double value, unsigned digits)
{
    if (digits == 0 || digits >= MOST_DIGITS || value == 0)
        return value;
    uint64_t bits, unit = 1;
    memcpy(&bits, &value, sizeof bits);
    Decimal decimal = fill_field(decimal_of(bits, 52, 11));
    for (unsigned kept = FIELD_DIGITS; kept > digits; kept--, decimal.exponent++)
        unit *= 10;
    decimal.digits = (decimal.digits + unit / 2) / unit;
    char text[NUMBER_ROOM];
    double size;
    if (!number_parse(span_between(text, write_decimal(text, decimal, '.')), &size))
        return value; /* it would round up to infinity */
    return value < 0 ? -size : size;
}

void number_add_double_marked(Buffer *out, double value, char mark)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    add_binary(out, bits, 52, 11, mark);
}

void number_add_float_marked(Buffer *out, float value, char mark)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    add_binary(out, bits, 23, 8, mark);
}

void number_add_double(Buffer *out, double value)
{
    number_add_double_marked(out, value, '.');
}

void number_add_integer(Buffer *out, uint64_t value)
{
    char *at = buffer_room(out, NUMBER_ROOM);
    if (at)
        out->length += (size_t)(write_integer(at, value) - at);
}

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "text/chunk.h"
#include "text/number.h"
#include "text/powers.h"
#include "text/scan.h"

enum {
    WORD_DIGITS = 19,      /* fit in 64 bits */
    DECISIVE_DIGITS = 780, /* a tie between two doubles has fewer */
    HUGE_EXPONENT = 1 << 28,
};

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* An unsigned number: its digits, without the mark, times 10^exponent. */
typedef struct {
    Span digits;   /* with the mark, if there is one */
    size_t count;  /* without */
    uint64_t word; /* their value, if there are at most WORD_DIGITS */
    int64_t exponent;
    bool negative;
} Numeral;

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Whether each byte, of text less its zero characters, is a digit's value. */
static inline bool all_digits(uint64_t bytes)
{
    return (((bytes + EACH_BYTE(0x76)) | bytes) & EACH_BYTE(0x80)) == 0;
}

/* The first digit is in the lowest byte. Neighbours merge into twos, fours and then eight. */
static inline uint64_t merge_digits(uint64_t bytes)
{
    uint64_t twos = (bytes * 10 + (bytes >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = (twos * 100 + (twos >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (fours * 10000 + (fours >> 32)) & UINT32_MAX;
}

static inline const char *scan_digits(const char *at, const char *end, uint64_t *word)
{
    uint64_t value = *word;
    for (; end - at >= 8; at += 8) {
        uint64_t bytes = word_load_short((Span){at, 8}) ^ EACH_BYTE('0');
        if (!all_digits(bytes))
            break;
        value = value * 100000000 + merge_digits(bytes);
    }
    for (; at < end && is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *word = value;
    return at;
}

static bool scan_exponent(const char *at, const char *end, int64_t *exponent)
{
    if ((*at++ | 0x20) != 'e' || at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (at == end)
        return false;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++)
        if (size < HUGE_EXPONENT)
            size = size * 10 + (*at - '0');
    *exponent += negative ? -size : size;
    return at == end;
}

static inline bool scan_numeral(Span text, char mark, Numeral *numeral)
{
    if (text.length == 0)
        return false;
    const char *end = span_end(text);
    *numeral = (Numeral){.negative = *text.text == '-'};
    const char *first = text.text + (numeral->negative | (*text.text == '+'));
    const char *at = scan_digits(first, end, &numeral->word);
    numeral->count = (size_t)(at - first);
    if (at < end && *at == mark) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, &numeral->word);
        numeral->exponent = fraction - at;
        numeral->count += (size_t)(at - fraction);
    }
    numeral->digits = span_between(first, at);
    return numeral->count > 0 && (at == end || scan_exponent(at, end, &numeral->exponent));
}

/* Eisel and Lemire's method. False when too near a tie to tell, or outside the normal range. */
static bool scale_word(uint64_t word, int64_t exponent, double *value)
{
    if (word == 0 || exponent < LEAST_POWER || exponent > GREATEST_POWER)
        return false;
    int zeros = __builtin_clzll(word);
    Wide product = power_times(powers_of_ten[exponent - LEAST_POWER], word << zeros);
    int short_by = !(product >> 127);
    product = short_by ? product << 1 : product;
    /* The true product is less than 4 above this one. Its top 53 bits are kept. */
    Wide half = (Wide)1 << 74;
    Wide dropped = product & (2 * half - 1);
    int biased = power_exponent((int)exponent) + 64 - zeros - short_by + 1023;
    if (half - dropped <= 4 || biased < 1 || biased > 2046)
        return false;
    uint64_t bits = ((uint64_t)(biased - 1) << 52) + (uint64_t)(product >> 75) + (dropped > half);
    memcpy(value, &bits, sizeof bits);
    return true;
}

typedef struct {
    char text[DECISIVE_DIGITS + 32];
    size_t count;
    int64_t exponent;
} Significant;

/* Drops the mark and leading zeros; digits too far down to matter become one that breaks ties. */
static void keep_significant(const Numeral *numeral, Significant *kept)
{
    kept->count = 0;
    kept->exponent = numeral->exponent;
    for (size_t i = 0; i < numeral->digits.length; i++) {
        char digit = numeral->digits.text[i];
        if (!is_digit(digit) || (digit == '0' && kept->count == 0))
            continue;
        if (kept->count < DECISIVE_DIGITS) {
            kept->text[kept->count++] = digit;
            continue;
        }
        kept->exponent++;
        if (digit != '0')
            kept->text[DECISIVE_DIGITS - 1] = '1';
    }
}

static const char *spell_for_libc(Significant *kept)
{
    (void)snprintf(kept->text + kept->count, sizeof kept->text - kept->count, "e%lld",
                   (long long)kept->exponent);
    return kept->text;
}

SELDOM static double convert_long(Numeral numeral)
{
    Significant kept;
    keep_significant(&numeral, &kept);
    if (kept.count == 0)
        return 0;
    size_t used = kept.count < WORD_DIGITS ? kept.count : WORD_DIGITS;
    uint64_t word = 0;
    scan_digits(kept.text, kept.text + used, &word);
    int64_t exponent = kept.exponent + (int64_t)(kept.count - used);
    double below;
    double above;
    if (scale_word(word, exponent, &below) &&
        scale_word(word + (used < kept.count), exponent, &above) && below == above)
        return below;
    return strtod(spell_for_libc(&kept), NULL);
}

static inline double convert(const Numeral *numeral)
{
    if (numeral->count <= WORD_DIGITS) {
        /* With both operands exact, the division's one rounding is the right one. */
        if (numeral->word >> 53 == 0 && numeral->exponent <= 0 && numeral->exponent >= -22)
            return (double)(int64_t)numeral->word / exact_powers[-numeral->exponent];
        double value;
        if (scale_word(numeral->word, numeral->exponent, &value))
            return value;
    }
    return convert_long(*numeral);
}

/* Signs come at random, so a branch would often be mispredicted. */
static inline double with_sign(double size, bool negative)
{
    static const double signs[] = {1, -1};
    return size * signs[negative];
}

SELDOM static bool parse_any(Span text, char mark, double *value)
{
    Numeral numeral;
    if (!scan_numeral(text, mark, &numeral))
        return false;
    *value = with_sign(convert(&numeral), numeral.negative);
    return true;
}

/* Most readings: a sign and up to eight bytes. No branch depends on where the mark is. */
static inline bool parse_short(Span text, char mark, double *value)
{
    if (text.length == 0)
        return false;
    bool negative = *text.text == '-';
    text = span_after(text, negative);
    if (text.length - 1 >= 8)
        return false;
    /* Aligned to the right, behind zeros. */
    uint64_t bytes = (word_load_short(text) ^ EACH_BYTE('0')) << 8 * (8 - text.length);
    uint64_t others = bytes ^ EACH_BYTE(mark ^ '0');
    uint64_t marks = (others - EACH_BYTE(1)) & ~others & EACH_BYTE(0x80);
    uint64_t through_mark = (marks ^ (marks - 1)) & -(uint64_t)(marks != 0);
    bytes = (bytes & ~through_mark) | (bytes << 8 & through_mark);
    if (!all_digits(bytes) || text.length == (marks != 0))
        return false;
    int places = 7 - __builtin_ctzll(marks | UINT64_C(1) << 63) / 8;
    *value = with_sign((double)(int64_t)merge_digits(bytes) / exact_powers[places], negative);
    return true;
}

bool number_parse_marked(Span text, char mark, double *value)
{
    return parse_short(text, mark, value) || parse_any(text, mark, value);
}

bool number_parse(Span text, double *value)
{
    return number_parse_marked(text, '.', value) && isfinite(*value);
}

bool number_parse_float(Span text, char mark, float *value)
{
    double wide;
    if (!number_parse_marked(text, mark, &wide))
        return false;
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    *value = (float)wide;
    /* Rounding twice goes wrong only when the first lands on a tie of the second. */
    bool maybe_tie = (bits & 0x0fffffff) == 0 && (double)*value != wide;
    Numeral numeral;
    if (maybe_tie && scan_numeral(text, mark, &numeral)) {
        Significant kept;
        keep_significant(&numeral, &kept);
        *value = copysignf(strtof(spell_for_libc(&kept), NULL), *value);
    }
    return isfinite(*value);
}

bool number_parse_integer(Span text, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < text.length; i++)
        if (!is_digit(text.text[i]) || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, text.text[i] - '0', value))
            return false;
    return text.length > 0;
}

/* Our number parser and printer against libc's. */
#include <float.h>
#include <math.h>

#include "check.h"
#include "text/number.h"

enum { TRIALS = 20000 };

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9U;
}

static void check_parse(const char *text)
{
    double ours = 0;
    double theirs = strtod(text, NULL);
    bool read = number_parse(span_of(text), &ours);
    if (!CHECK(isfinite(theirs) ? read && ours == theirs && !signbit(ours) == !signbit(theirs)
                                : !read))
        printf("  %s\n", text);
    float narrow = 0;
    float their_narrow = strtof(text, NULL);
    read = number_parse_float(span_of(text), '.', &narrow);
    if (!CHECK(isfinite(their_narrow) ? read && narrow == their_narrow : !read))
        printf("  %s\n", text);
}

static int significant_digits(const char *text)
{
    int count = 0;
    int zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text == '0') {
            zeros += count > 0;
        } else if (*text > '0' && *text <= '9') {
            count += zeros + 1;
            zeros = 0;
        }
    }
    return count;
}

static bool reads_back(const char *text, double value, bool narrow)
{
    return (narrow ? (double)strtof(text, NULL) : strtod(text, NULL)) == value;
}

/* It reads back, a digit fewer does not, and it is the nearest text of its length that does. */
static void check_print(double value, bool narrow)
{
    if (!isfinite(value) || value == 0)
        return;
    Buffer out = {0};
    if (narrow)
        number_add_float_marked(&out, (float)value, '.');
    else
        number_add_double(&out, value);
    buffer_add_char(&out, '\0');
    int digits = significant_digits(out.data);
    char theirs[64];
    (void)snprintf(theirs, sizeof theirs, "%.*e", digits - 1, value);
    bool good = reads_back(out.data, value, narrow);
    good &= !reads_back(theirs, value, narrow) || strtold(theirs, NULL) == strtold(out.data, NULL);
    if (digits > 1) {
        (void)snprintf(theirs, sizeof theirs, "%.*e", digits - 2, value);
        good &= !reads_back(theirs, value, narrow);
    }
    if (!CHECK(good))
        printf("  %a as %s\n", value, out.data);
    check_parse(out.data);
    buffer_free(&out);
}

static void check_random_values(uint64_t *state)
{
    uint64_t bits = next_random(state);
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, (char *)&bits + 4, sizeof narrow);
    check_print(wide, false);
    check_print(narrow, true);
    check_print((double)(bits >> 11) / 9007199254740992.0 * 200 - 100, false);
    check_print((double)(bits >> 44) / 1000, false);
}

static void check_random_text(uint64_t *state)
{
    char text[64];
    size_t length = 1 + (next_random(state) >> 32) % 30;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)('0' + (next_random(state) >> 32) % 10);
    if (length > 1)
        text[(next_random(state) >> 32) % length] = '.';
    text[length] = '\0';
    check_parse(text);
    (void)snprintf(text + length, 16, "e%d", (int)((next_random(state) >> 32) % 700) - 350);
    check_parse(text);
}

/* Exactly between two doubles, and a hair above. */
static void check_tie(uint64_t *state)
{
    uint64_t bits = next_random(state);
    char text[1100];
    long double tie = ldexpl((long double)(bits >> 10 | 1), (int)(bits >> 3 & 127) - 90);
    (void)snprintf(text, sizeof text, "%.900Lf", tie);
    check_parse(text);
    text[strlen(text) - 1] = '1';
    check_parse(text);
}

static void check_spelling(double value, const char *expected)
{
    Buffer out = {0};
    number_add_double(&out, value);
    CHECK(span_equal(buffer_span(&out), span_of(expected)));
    buffer_free(&out);
}

static void check_edges(void)
{
    const char *numbers[] = {"0",
                             "-0",
                             "+1",
                             "1.",
                             ".5",
                             "1E5",
                             "0e999999999999",
                             "1e-999999999999",
                             "1e309",
                             "4.9e-324",
                             "2.4e-324",
                             "9007199254740993",
                             "7.038531e-26",
                             "1e23",
                             "1.7976931348623158e308",
                             "1.7976931348623159e308",
                             "2.2250738585072011e-308"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        check_parse(numbers[i]);
    const char *others[] = {"",    "-",    ".",   "e5",        "1e",    "1e+", "1.2.3", " 1",
                            "1 ",  "0x10", "nan", "inf",       "1,5",   "-.",  "1..",   "1.2.",
                            "1/2", "1:2",  "1./", "1234567:9", "1\xb0", "--1"};
    double value;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        CHECK(!number_parse(span_of(others[i]), &value));
    check_spelling(0, "0");
    check_spelling(-0.0, "-0");
    check_spelling(1200, "1200");
    check_spelling(-12.5, "-12.5");
    check_spelling(0.000001, "0.000001");
    check_spelling(1.5e-7, "1.5e-7");
    check_spelling(1e16, "10000000000000000");
    check_spelling(1e23, "1e23");
    check_spelling(DBL_MAX, "1.7976931348623157e308");
    uint64_t integer;
    CHECK(number_parse_integer(span_of("18446744073709551615"), &integer) && integer == UINT64_MAX);
    CHECK(!number_parse_integer(span_of("18446744073709551616"), &integer));
}

int main(void)
{
    uint64_t state = 1;
    for (int i = 0; i < TRIALS; i++) {
        check_random_values(&state);
        check_random_text(&state);
        if (i % 20 == 0)
            check_tie(&state);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) {
        check_print(ldexp(1, exponent), false);
        check_print(nextafter(ldexp(1, exponent), 0), false);
        check_print(ldexpf(1, exponent), true);
    }
    for (int i = 1; i < 200; i++) {
        check_print(ldexp(i, -1074), false);
        check_print(ldexpf((float)i, -149), true);
    }
    check_edges();
    return checks_finish();
}

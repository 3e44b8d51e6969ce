#include "num/elementary.h"

#include <math.h>

/* The leading parts end in zero bits, so their products with a small whole number are exact. */
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define PI_HIGH 0x1.921fb5p+1
#define PI_MIDDLE 0x1.110b46p-25
#define PI_LOW 0x1.1a62633145c07p-53

/* exp(x) - 1 for |x| up to ln(2) / 2. */
static double small_expm1(double x)
{
    double sum = 1;
    for (int term = 14; term >= 2; term--)
        sum = 1 + sum * x / term;
    return x * sum;
}

/* Splits exp(x) into 2^power * (1 + the result). */
static double split_exp(double x, int *power)
{
    double whole = floor(x * M_LOG2E + 0.5);
    *power = (int)whole;
    return small_expm1(x - whole * LN2_HIGH - whole * LN2_LOW);
}

double portable_exp(double x)
{
    if (isnan(x))
        return x;
    if (fabs(x) > 750)
        return x > 0 ? INFINITY : 0;
    int power;
    double fraction = 1 + split_exp(x, &power);
    return ldexp(fraction, power);
}

double portable_log(double x)
{
    if (x == 0)
        return -INFINITY;
    if (!(x > 0) || isinf(x))
        return x > 0 ? x : NAN;
    int power;
    double fraction = frexp(x, &power);
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        power--;
    }
    /* log(f) = 2 atanh((f - 1) / (f + 1)) */
    double ratio = (fraction - 1) / (fraction + 1);
    double sum = 0;
#pragma GCC unroll 11
    for (int term = 23; term >= 3; term -= 2)
        sum = (sum + 1.0 / term) * (ratio * ratio);
    return power * LN2_HIGH + (2 * ratio + (2 * ratio * sum + power * LN2_LOW));
}

double portable_sin(double x)
{
    if (!isfinite(x))
        return NAN;
    if (fabs(x) > 4e8) /* past the exact products: the remainder at least stays bounded */
        x = fmod(x, 2 * M_PI);
    double half_turns = floor(x * M_1_PI + 0.5);
    double rest = x - half_turns * PI_HIGH - half_turns * PI_MIDDLE - half_turns * PI_LOW;
    double sum = 1;
    for (int term = 23; term >= 3; term -= 2)
        sum = 1 - sum * (rest * rest) / (term * (term - 1));
    return (long)half_turns % 2 == 0 ? rest * sum : -rest * sum;
}

double portable_tanh(double x)
{
    if (isnan(x))
        return x;
    if (fabs(x) > 20)
        return copysign(1, x);
    int power;
    double fraction = split_exp(2 * fabs(x), &power);
    double grown = ldexp(fraction, power) + (ldexp(1, power) - 1);
    return copysign(grown / (grown + 2), x);
}

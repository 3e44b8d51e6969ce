/* The activations, written once for every precision and vector width. activation.h has errors. */
#include "base/memory.h"
#include "kernel/activation.h"
#include "kernel/plain_lanes.inc"

/* Adding this rounds to a whole number, and leaves that number in the low bits. */
#define ROUNDER EVERY(BY_PRECISION(0x1.8p23, 0x1.8p52))

#define OVER(divisor) ((Real)(1. / (divisor)))

/* The first `terms` coefficients, lowest power first, by Horner's rule. */
INLINE Lanes polynomial(Lanes x, const Real *coefficients, int terms)
{
    Lanes sum = EVERY(coefficients[terms - 1]);
    UNROLLED
    for (int i = terms - 2; i >= 0; i--)
        sum = multiply(sum, x) + EVERY(coefficients[i]);
    return sum;
}

INLINE Lanes within(Lanes limit, Lanes value)
{
    return at_least(-limit, at_most(limit, value));
}

/* exp(-40) is below both precisions' resolution, and its square is still normal. */
INLINE Lanes distance(Lanes z)
{
    return at_most(EVERY(40), magnitude(z));
}

/* For x from -40 to 0, exp(x) = exp_power(r) * (1 + exp_fraction(x, r)), where r is this. */
INLINE Lanes exp_rounded(Lanes x)
{
    return multiply(x, EVERY(1.4426950408889634)) + ROUNDER;
}

INLINE Lanes exp_power(Lanes rounded)
{
    return lanes_of((bits_of(rounded) << BY_PRECISION(23, 52)) + bits_of(EVERY(1)));
}

INLINE Lanes exp_fraction(Lanes x, Lanes rounded)
{
    static const Real series[] = {OVER(1),          OVER(2),       OVER(6),        OVER(24),
                                  OVER(120),        OVER(720),     OVER(5040),     OVER(40320),
                                  OVER(362880),     OVER(3628800), OVER(39916800), OVER(479001600),
                                  OVER(6227020800.)};
    Lanes whole = rounded - ROUNDER;
    Lanes rest = x - multiply(whole, EVERY(BY_PRECISION(0x1.62ep-1, 0x1.62e42feep-1))) -
                 multiply(whole, EVERY(BY_PRECISION(0x1.0bfbe8p-15, 0x1.a39ef35793c76p-33)));
    return multiply(rest, polynomial(rest, series, BY_PRECISION(7, 13)));
}

INLINE Lanes exp_of_minus(Lanes x)
{
    Lanes rounded = exp_rounded(-x);
    Lanes fraction = exp_fraction(-x, rounded) + EVERY(1);
    return multiply(exp_power(rounded), fraction);
}

INLINE Lanes activate_tanh(Lanes z)
{
#if STEP_BITS == 32
    /* One rational function, of least relative error on [-8, 8], so there is no seam. */
    static const Real above[] = {1, 0.129303575F, 0.00295581063F, 1.14751465e-05F};
    static const Real below[] = {1, 0.462636113F, 0.0238357987F, 0.000239315355F, 2.47324294e-07F};
    Lanes x = within(EVERY(8), z);
    Lanes square = multiply(x, x);
    return multiply(x, polynomial(square, above, COUNT_OF(above))) /
           polynomial(square, below, COUNT_OF(below));
#else
    Lanes x = -distance(z + z);
    Lanes rounded = exp_rounded(x);
    Lanes fraction = exp_fraction(x, rounded), power = exp_power(rounded);
    /* 1 - exp(-2|z|), without cancelling */
    Lanes drop = (EVERY(1) - power) - multiply(power, fraction);
    return lanes_of(bits_of(drop / (EVERY(2) - drop)) | (bits_of(z) & SIGN_BIT));
#endif
}

INLINE Lanes activate_relu(Lanes z)
{
    return at_least(EVERY(0), z);
}

INLINE Lanes activate_leaky_relu(Lanes z)
{
    return at_least(multiply(z, EVERY(LEAKY_SLOPE)), z);
}

INLINE Lanes activate_sigmoid(Lanes z)
{
    Lanes decay = exp_of_minus(distance(z));
    return if_less(z, EVERY(0), decay, EVERY(1)) / (EVERY(1) + decay);
}

/* The smooth rectifiers are relu plus an even function, so f(z) - f(-z) = z to rounding. */
INLINE Lanes activate_softplus(Lanes z)
{
    /* log(1 + e) = 2 atanh(e / (2 + e)) */
    static const Real series[] = {OVER(0.5),  OVER(1.5),  OVER(2.5),  OVER(3.5),
                                  OVER(4.5),  OVER(5.5),  OVER(6.5),  OVER(7.5),
                                  OVER(8.5),  OVER(9.5),  OVER(10.5), OVER(11.5),
                                  OVER(12.5), OVER(13.5), OVER(14.5), OVER(15.5)};
    Lanes decay = exp_of_minus(distance(z));
    Lanes ratio = decay / (EVERY(2) + decay);
    return activate_relu(z) +
           multiply(ratio, polynomial(multiply(ratio, ratio), series, BY_PRECISION(7, 16)));
}

INLINE Lanes activate_gelu(Lanes z)
{
    /* normal_cdf(-x) * exp(x * x / 2) against (x - 4) / (x + 4), through Chebyshev's points */
#if STEP_BITS == 32
    static const Real tail[] = {0.0944106408F, -0.170397743F,   0.124379534F,    -0.0717051917F,
                                0.030859432F,  -0.00852725892F, 0.000505853783F, 0.000785684644F};
#else
    static const Real tail[] = {
        0.09441064130196906,    -0.1703977215484554,    0.12437925533921634,
        -0.07170740733785413,   0.030864804109187714,   -0.00849209547160254,
        0.0005075620195065604,  0.0006388135534130255,  -0.0001871840511445387,
        -4.555147041576811e-05, 2.8652518355431782e-05, 4.618035560979324e-06,
        -4.345471345019489e-06, -8.495895849312711e-07, 7.446061781390446e-07,
        3.816264191394678e-07,  5.7425556796818556e-08};
#endif
    Lanes x = at_most(EVERY(8.875), magnitude(z));
    Lanes ratio = polynomial((x - EVERY(4)) / (x + EVERY(4)), tail, COUNT_OF(tail));
    Lanes scaled = multiply(x, ratio);
    return activate_relu(z) - multiply(scaled, exp_of_minus(multiply(multiply(x, x), EVERY(0.5))));
}

INLINE Lanes activate_silu(Lanes z)
{
    Lanes x = distance(z);
    Lanes decay = exp_of_minus(x);
    return activate_relu(z) - multiply(x, decay) / (EVERY(1) + decay);
}

INLINE Lanes activate_sin(Lanes z)
{
    static const Real series[] = {OVER(1),
                                  OVER(-6),
                                  OVER(120),
                                  OVER(-5040),
                                  OVER(362880),
                                  OVER(-39916800),
                                  OVER(6227020800.),
                                  OVER(-1307674368000.),
                                  OVER(355687428096000.),
                                  OVER(-121645100408832000.),
                                  OVER(51090942171709440000.)};
    Lanes x = within(EVERY(BY_PRECISION(1e6, 1e14)), z); /* further out, z has no phase left */
    Lanes rounded = multiply(x, EVERY(0.3183098861837907)) + ROUNDER;
    Lanes half_turns = rounded - ROUNDER;
    Lanes rest = x - multiply(half_turns, EVERY(BY_PRECISION(0x1.92p+1, 0x1.921fb5p+1))) -
                 multiply(half_turns, EVERY(BY_PRECISION(0x1.fb4p-11, 0x1.110b46p-25))) -
                 multiply(half_turns, EVERY(BY_PRECISION(0x1.4442d2p-23, 0x1.1a62633145c07p-53)));
    Lanes value = multiply(rest, polynomial(multiply(rest, rest), series, BY_PRECISION(7, 11)));
    return lanes_of(bits_of(value) ^ (bits_of(rounded) << (STEP_BITS - 1)));
}

INLINE Lanes activate_abs(Lanes z)
{
    return magnitude(z);
}

/* esn-export writes its own, with only the cases that a model needs. It finds them by name. */
INLINE Lanes activate(Activation activation, Lanes z)
{
    switch (activation) {
    case ACTIVATION_TANH:
        return activate_tanh(z);
    case ACTIVATION_RELU:
        return activate_relu(z);
    case ACTIVATION_LEAKY_RELU:
        return activate_leaky_relu(z);
    case ACTIVATION_SIGMOID:
        return activate_sigmoid(z);
    case ACTIVATION_SOFTPLUS:
        return activate_softplus(z);
    case ACTIVATION_GELU:
        return activate_gelu(z);
    case ACTIVATION_SILU:
        return activate_silu(z);
    case ACTIVATION_SIN:
        return activate_sin(z);
    case ACTIVATION_ABS:
        return activate_abs(z);
    default:
        return z;
    }
}

INLINE Lanes blend(Lanes leak, Lanes old, Lanes fresh)
{
    return multiply(EVERY(1) - leak, old) + multiply(leak, fresh);
}

/* The sign bit is set where a unit has diverged: it is NaN, or past 2^50. */
INLINE Bits divergence(Lanes value)
{
    return bits_of(EVERY(0x1p50)) - bits_of(magnitude(value));
}

/* The value to store. */
INLINE Lanes tidy(Lanes value)
{
    return if_less(magnitude(value), EVERY(STEP_TINY), EVERY(0), value);
}

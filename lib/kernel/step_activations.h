/* The activations, written once for every precision and vector width. activation.h has errors. */
#ifndef ESN_KERNEL_STEP_ACTIVATIONS_H
#define ESN_KERNEL_STEP_ACTIVATIONS_H

#include "base/memory.h"
#include "kernel/step_coefficients.h"
#include "kernel/step_lanes.h"

/* Adding this rounds to a whole number, and leaves that number in the low bits. */
#define ROUNDER BY_PRECISION(0x1.8p23, 0x1.8p52)
/* exp(-FAR) is below both precisions' resolution, and its square is still normal. */
#define FAR 40

/* The first `terms` coefficients, lowest power first, by Horner's rule. */
INLINE Lanes polynomial(Lanes x, const double *coefficients, int terms)
{
    Lanes sum = EVERY(coefficients[terms - 1]);
    UNROLLED
    for (int i = terms - 2; i >= 0; i--)
        sum = sum * x + EVERY(coefficients[i]);
    return sum;
}

INLINE Lanes within(Lanes limit, Lanes value)
{
    return at_least(-limit, at_most(limit, value));
}

INLINE Lanes relu(Lanes z)
{
    return at_least(EVERY(0), z);
}

/* For x from -FAR to 0: exp(x) = power * (1 + the result). */
INLINE Lanes split_exp(Lanes x, Lanes *power)
{
    static const double series[] = {1,
                                    1. / 2,
                                    1. / 6,
                                    1. / 24,
                                    1. / 120,
                                    1. / 720,
                                    1. / 5040,
                                    1. / 40320,
                                    1. / 362880,
                                    1. / 3628800,
                                    1. / 39916800,
                                    1. / 479001600,
                                    1. / 6227020800};
    Lanes rounded = x * EVERY(1.4426950408889634) + EVERY(ROUNDER);
    Lanes whole = rounded - EVERY(ROUNDER);
    Lanes rest = x - whole * EVERY(BY_PRECISION(0x1.62ep-1, 0x1.62e42feep-1)) -
                 whole * EVERY(BY_PRECISION(0x1.0bfbe8p-15, 0x1.a39ef35793c76p-33));
    *power = lanes_of((bits_of(rounded) << FRACTION_BITS) + bits_of(EVERY(1)));
    return rest * polynomial(rest, series, BY_PRECISION(7, 13));
}

INLINE Lanes exp_of_minus(Lanes x)
{
    Lanes power;
    Lanes fraction = split_exp(-x, &power) + EVERY(1);
    return power * fraction;
}

INLINE Lanes distance(Lanes z)
{
    return at_most(EVERY(FAR), magnitude(z));
}

#if STEP_BITS == 32
/* One rational function, of least relative error on [-8, 8], so there is no seam. */
INLINE Lanes hyperbolic_tangent(Lanes z)
{
    Lanes x = within(EVERY(8), z);
    Lanes square = x * x;
    return x * polynomial(square, tanh_above, COUNT_OF(tanh_above)) /
           polynomial(square, tanh_below, COUNT_OF(tanh_below));
}
#else
INLINE Lanes hyperbolic_tangent(Lanes z)
{
    Lanes power;
    Lanes fraction = split_exp(-distance(z + z), &power);
    Lanes drop = (EVERY(1) - power) - power * fraction; /* 1 - exp(-2|z|), without cancelling */
    return lanes_of(bits_of(drop / (EVERY(2) - drop)) | (bits_of(z) & SIGN_BIT));
}
#endif

INLINE Lanes sigmoid(Lanes z)
{
    Lanes small = exp_of_minus(distance(z));
    return if_less(z, EVERY(0), small, EVERY(1)) / (EVERY(1) + small);
}

/* The smooth rectifiers are relu plus an even function, so f(z) - f(-z) = z to rounding. */
INLINE Lanes softplus(Lanes z)
{
    /* log(1 + e) = 2 atanh(e / (2 + e)) */
    static const double series[] = {2,       2. / 3,  2. / 5,  2. / 7,  2. / 9,  2. / 11,
                                    2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21, 2. / 23,
                                    2. / 25, 2. / 27, 2. / 29, 2. / 31};
    Lanes small = exp_of_minus(distance(z));
    Lanes ratio = small / (EVERY(2) + small);
    return relu(z) + ratio * polynomial(ratio * ratio, series, BY_PRECISION(7, 16));
}

INLINE Lanes silu(Lanes z)
{
    Lanes x = distance(z);
    Lanes small = exp_of_minus(x);
    return relu(z) - x * small / (EVERY(1) + small);
}

INLINE Lanes gelu(Lanes z)
{
    Lanes x = at_most(EVERY(8.875), magnitude(z));
    Lanes ratio =
        polynomial((x - EVERY(4)) / (x + EVERY(4)), BY_PRECISION(gelu_tail_f32, gelu_tail_f64),
                   BY_PRECISION(COUNT_OF(gelu_tail_f32), COUNT_OF(gelu_tail_f64)));
    return relu(z) - x * ratio * exp_of_minus(x * x * EVERY(0.5));
}

INLINE Lanes sine(Lanes z)
{
    static const double series[] = {1,
                                    -1. / 6,
                                    1. / 120,
                                    -1. / 5040,
                                    1. / 362880,
                                    -1. / 39916800,
                                    1. / 6227020800,
                                    -1. / 1307674368000,
                                    1. / 355687428096000,
                                    -1. / 121645100408832000.,
                                    1. / 51090942171709440000.};
    Lanes x = within(EVERY(BY_PRECISION(1e6, 1e14)), z); /* further out, z has no phase left */
    Lanes rounded = x * EVERY(0.3183098861837907) + EVERY(ROUNDER);
    Lanes half_turns = rounded - EVERY(ROUNDER);
    Lanes rest = x - half_turns * EVERY(BY_PRECISION(0x1.92p+1, 0x1.921fb5p+1)) -
                 half_turns * EVERY(BY_PRECISION(0x1.fb4p-11, 0x1.110b46p-25)) -
                 half_turns * EVERY(BY_PRECISION(0x1.4442d2p-23, 0x1.1a62633145c07p-53));
    Lanes value = rest * polynomial(rest * rest, series, BY_PRECISION(7, 11));
    return lanes_of(bits_of(value) ^ (bits_of(rounded) << (STEP_BITS - 1)));
}

INLINE Lanes activate(Activation activation, Lanes z)
{
    switch (activation) {
    case ACTIVATION_TANH:
        return hyperbolic_tangent(z);
    case ACTIVATION_RELU:
        return relu(z);
    case ACTIVATION_LEAKY_RELU:
        return at_least(z * EVERY(LEAKY_SLOPE), z);
    case ACTIVATION_SIGMOID:
        return sigmoid(z);
    case ACTIVATION_SOFTPLUS:
        return softplus(z);
    case ACTIVATION_GELU:
        return gelu(z);
    case ACTIVATION_SILU:
        return silu(z);
    case ACTIVATION_SIN:
        return sine(z);
    case ACTIVATION_ABS:
        return magnitude(z);
    default:
        return z;
    }
}

INLINE Lanes blend(Lanes leak, Lanes old, Lanes fresh)
{
    return (EVERY(1) - leak) * old + leak * fresh;
}

/* The value to store. One that is huge or NaN sets a sign bit in `diverged`. */
INLINE Lanes tidy(Lanes value, Bits *diverged)
{
    Lanes size = magnitude(value);
    *diverged |= bits_of(EVERY(STEP_HUGE)) - bits_of(size);
    return if_less(size, EVERY(STEP_TINY), EVERY(0), value);
}

#endif

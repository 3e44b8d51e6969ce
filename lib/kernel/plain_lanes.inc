/*
 * `Lanes` is a vector of VECTOR_SIZE bytes, or one number when that is not defined, of STEP_BITS.
 * Each operation gives the same bits in every form, NaN and -0 included.
 */
#include "kernel/precision.h"

#if STEP_BITS == 32
typedef float Real;
typedef unsigned Word;
#define BY_PRECISION(f32, f64) f32
#else
typedef double Real;
typedef unsigned long long Word;
#define BY_PRECISION(f32, f64) f64
#endif

#define PRECISION BY_PRECISION(PRECISION_F32, PRECISION_F64)

#define SIGN_BIT ((Word)1 << (STEP_BITS - 1))

#ifdef VECTOR_SIZE
#include "kernel/vector_lanes.inc"
#else

typedef Real Lanes;
typedef Word Bits;

/* `value`, rounded to the precision, in every lane. */
#define EVERY(value) ((Real)(value))

INLINE Lanes if_less(Lanes a, Lanes b, Lanes yes, Lanes no)
{
    return a < b ? yes : no;
}

#endif

#ifndef X86

/* A NaN in `value` comes through both of these. */
INLINE Lanes at_most(Lanes limit, Lanes value)
{
    return if_less(limit, value, limit, value);
}

INLINE Lanes at_least(Lanes limit, Lanes value)
{
    return if_less(value, limit, limit, value);
}

#endif

/* Plain sources multiply through this, so that an exported header can forbid fusing. */
INLINE Lanes multiply(Lanes a, Lanes b)
{
    return a * b;
}

typedef union {
    Lanes as_lanes;
    Bits as_bits;
} LanesOrBits;

INLINE Bits bits_of(Lanes lanes)
{
    LanesOrBits either;
    either.as_lanes = lanes;
    return either.as_bits;
}

INLINE Lanes lanes_of(Bits bits)
{
    LanesOrBits either;
    either.as_bits = bits;
    return either.as_lanes;
}

INLINE Lanes magnitude(Lanes value)
{
    return lanes_of(bits_of(value) & ~SIGN_BIT);
}

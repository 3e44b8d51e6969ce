/*
 * `Lanes` is a vector of STEP_VECTOR_BYTES, or one plain number when that is not defined, and its
 * elements have STEP_BITS. Each operation gives the same bits in every form, NaN and -0 included.
 */
#ifndef ESN_KERNEL_STEP_LANES_H
#define ESN_KERNEL_STEP_LANES_H

#include "kernel/step.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")

#if STEP_BITS == 32
typedef float Real;
typedef uint32_t Word;
#define BY_PRECISION(f32, f64) f32
#else
typedef double Real;
typedef uint64_t Word;
#define BY_PRECISION(f32, f64) f64
#endif

#define FRACTION_BITS BY_PRECISION(23, 52)
#define SIGN_BIT ((Word)1 << (STEP_BITS - 1))

#ifdef STEP_VECTOR_BYTES
typedef Real Lanes __attribute__((vector_size(STEP_VECTOR_BYTES)));
typedef Word Bits __attribute__((vector_size(STEP_VECTOR_BYTES)));
#else
typedef Real Lanes;
typedef Word Bits;
#endif

#if defined STEP_VECTOR_BYTES && defined __x86_64__
#include <immintrin.h>
#if STEP_VECTOR_BYTES == 64
#define X86(operation) BY_PRECISION(_mm512_##operation##_ps, _mm512_##operation##_pd)
#elif STEP_VECTOR_BYTES == 32
#define X86(operation) BY_PRECISION(_mm256_##operation##_ps, _mm256_##operation##_pd)
#else
#define X86(operation) BY_PRECISION(_mm_##operation##_ps, _mm_##operation##_pd)
#endif
#endif

typedef union {
    Lanes lanes;
    Bits bits;
} LanesOrBits;

INLINE Bits bits_of(Lanes lanes)
{
    return (LanesOrBits){.lanes = lanes}.bits;
}

INLINE Lanes lanes_of(Bits bits)
{
    return (LanesOrBits){.bits = bits}.lanes;
}

/* `value`, rounded to the precision, in every lane. */
#define EVERY(value) ((Real)(value) - (Lanes){0})

/* a < b ? yes : no */
INLINE Lanes if_less(Lanes a, Lanes b, Lanes yes, Lanes no)
{
#ifndef STEP_VECTOR_BYTES
    return a < b ? yes : no;
#elif STEP_VECTOR_BYTES == 64
    return X86(mask_blend)(BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)(a, b, _CMP_LT_OQ),
                           no, yes);
#else
    Bits less = (Bits)(a < b);
    return lanes_of((less & bits_of(yes)) | (~less & bits_of(no)));
#endif
}

/* A NaN in `value` comes through both of these. */
INLINE Lanes at_most(Lanes limit, Lanes value)
{
#ifdef X86
    return X86(min)(limit, value);
#else
    return if_less(limit, value, limit, value);
#endif
}

INLINE Lanes at_least(Lanes limit, Lanes value)
{
#ifdef X86
    return X86(max)(limit, value);
#else
    return if_less(value, limit, limit, value);
#endif
}

INLINE Lanes magnitude(Lanes value)
{
    return lanes_of(bits_of(value) & ~SIGN_BIT);
}

#endif

/* The part of plain_lanes.inc that differs for vectors. */
typedef Real Lanes __attribute__((vector_size(VECTOR_SIZE)));
typedef Word Bits __attribute__((vector_size(VECTOR_SIZE)));

#define EVERY(value) ((Real)(value) - (Lanes){0})

#ifdef __x86_64__
#include <immintrin.h>
#if VECTOR_SIZE == 64
#define X86(operation) BY_PRECISION(_mm512_##operation##_ps, _mm512_##operation##_pd)
#elif VECTOR_SIZE == 32
#define X86(operation) BY_PRECISION(_mm256_##operation##_ps, _mm256_##operation##_pd)
#else
#define X86(operation) BY_PRECISION(_mm_##operation##_ps, _mm_##operation##_pd)
#endif
#define at_most X86(min)
#define at_least X86(max)
#endif

INLINE Lanes if_less(Lanes a, Lanes b, Lanes yes, Lanes no)
{
#if VECTOR_SIZE == 64
    return X86(mask_blend)(BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)(a, b, _CMP_LT_OQ),
                           no, yes);
#else
    Bits less = (Bits)(a < b);
    return (Lanes)((less & (Bits)yes) | (~less & (Bits)no));
#endif
}

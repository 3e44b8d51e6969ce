#include <immintrin.h>

#define KERNELS const DenseKernels dense_avx512
#define LANES 8
#define TILE_COLUMNS 8
#define WIDEN(floats) _mm512_cvtps_pd(_mm256_loadu_ps(floats))
#define FUSED(vector, scalar, sum) _mm512_fmadd_pd(vector, _mm512_set1_pd(scalar), sum)

#include "kernel/dense_vector.h"

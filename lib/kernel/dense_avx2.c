#include <immintrin.h>

#define KERNELS const DenseKernels dense_avx2
#define LANES 4
#define TILE_COLUMNS 4
#define WIDEN(floats) _mm256_cvtps_pd(_mm_loadu_ps(floats))
#define FUSED(vector, scalar, sum) _mm256_fmadd_pd(vector, _mm256_set1_pd(scalar), sum)

#include "kernel/dense_vector.h"

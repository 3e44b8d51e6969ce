#define KERNELS const DenseKernels dense_baseline
#define LANES 2
#define WIDEN(floats) ((Vector){(floats)[0], (floats)[1]})

#ifdef __aarch64__
#include <arm_neon.h>
#define TILE_COLUMNS 8
#define FUSED(vector, scalar, sum) vfmaq_n_f64(sum, vector, scalar)
#else
#define TILE_COLUMNS 4
#define FUSED(vector, scalar, sum) ((vector) * (scalar) + (sum))
#endif

#include "kernel/dense_vector.h"

#define STEP_KERNEL step_f32_avx512
#define STEP_BITS 32
#define STEP_VECTOR_BYTES 64
#include "kernel/step_vector.h"

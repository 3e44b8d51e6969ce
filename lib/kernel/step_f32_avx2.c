#define STEP_KERNEL step_f32_avx2
#define STEP_BITS 32
#define STEP_VECTOR_BYTES 32
#include "kernel/step_vector.h"

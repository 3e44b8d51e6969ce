#define STEP_KERNEL step_f64_avx512
#define STEP_BITS 64
#define STEP_VECTOR_BYTES 64
#include "kernel/step_vector.h"

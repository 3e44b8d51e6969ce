#define STEP_KERNEL step_f64_avx2
#define STEP_BITS 64
#define STEP_VECTOR_BYTES 32
#include "kernel/step_vector.h"

#define STEP_KERNEL step_f32_baseline
#define STEP_BITS 32
#define STEP_VECTOR_BYTES 16
#include "kernel/step_vector.h"

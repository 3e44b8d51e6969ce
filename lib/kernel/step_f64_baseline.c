#define STEP_KERNEL step_f64_baseline
#define STEP_BITS 64
#define STEP_VECTOR_BYTES 16
#include "kernel/step_vector.h"

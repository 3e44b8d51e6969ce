#define STEP_KERNEL step_f32_reference
#define STEP_BITS 32
#include "kernel/step_reference.h"

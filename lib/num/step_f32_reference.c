#define STEP_KERNEL step_f32_reference
#define STEP_BITS 32
#include "num/step_reference.h"

#define STEP_KERNEL step_f64_reference
#define STEP_BITS 64
#include "kernel/step_reference.h"

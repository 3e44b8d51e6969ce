#include "kernel/step.h"

const StepKernel *step_kernel(Kernel kernel, Precision precision)
{
    static const StepKernel *const kernels[KERNEL_COUNT][2] = {
        [KERNEL_REFERENCE] = {&step_f32_reference, &step_f64_reference},
        [KERNEL_BASELINE] = {&step_f32_baseline, &step_f64_baseline},
#ifdef __x86_64__
        [KERNEL_AVX2] = {&step_f32_avx2, &step_f64_avx2},
        [KERNEL_AVX512] = {&step_f32_avx512, &step_f64_avx512},
#endif
    };
    return kernels[kernel][precision];
}

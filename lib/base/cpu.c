#include "base/cpu.h"

#ifdef __x86_64__
#define BASELINE_NAME "sse2"
#else
#define BASELINE_NAME "neon"
#endif

const char *const kernel_names[] = {"reference", BASELINE_NAME, "avx2", "avx512", NULL};

static Kernel forced = KERNEL_COUNT;

bool cpu_supports(Kernel kernel)
{
#ifdef __x86_64__
    if (kernel == KERNEL_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (kernel == KERNEL_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
#endif
    return kernel <= KERNEL_BASELINE;
}

Kernel cpu_kernel(void)
{
    if (forced != KERNEL_COUNT)
        return forced;
    Kernel kernel = KERNEL_AVX512;
    while (!cpu_supports(kernel))
        kernel--;
    return kernel;
}

void cpu_force(Kernel kernel)
{
    forced = kernel;
}

bool cpu_force_named(const char *name, Error *error)
{
    if (!name || !*name)
        return true;
    for (Kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (strcmp(name, kernel_names[kernel]) == 0 && cpu_supports(kernel)) {
            cpu_force(kernel);
            return true;
        }
    }
    return FAIL_USAGE(error,
                      "ESN_KERNEL: this CPU has no kernel %s; unset it, or use reference or %s",
                      QUOTED(name), kernel_names[cpu_kernel()]);
}

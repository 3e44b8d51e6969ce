#include "base/cpu.h"

#ifdef __x86_64__
#define BASELINE_NAME "sse2"
#else
#define BASELINE_NAME "neon"
#endif

const char *const kernel_names[] = {"reference", BASELINE_NAME, "avx2", "avx512", NULL};

static Kernel widest, chosen;

static Kernel ask_cpu(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("pclmul"))
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")
                   ? KERNEL_AVX512
                   : KERNEL_AVX2;
#endif
    return KERNEL_BASELINE;
}

__attribute__((constructor)) static void find_widest(void)
{
    chosen = widest = ask_cpu();
}

bool cpu_supports(Kernel kernel)
{
    return kernel <= widest;
}

Kernel cpu_kernel(void)
{
    return chosen;
}

void cpu_force(Kernel kernel)
{
    chosen = kernel;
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

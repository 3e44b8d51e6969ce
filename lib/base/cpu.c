#include "base/cpu.h"

#ifdef __x86_64__
#include <cpuid.h>
#define BASELINE_NAME "sse2"
#else
#define BASELINE_NAME "neon"
#endif

const char *const kernel_names[] = {"reference", BASELINE_NAME, "avx2", "avx512", NULL};

static Kernel widest, chosen;

#ifdef __x86_64__
static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}
#endif

/* __builtin_cpu_supports would add 5 kB to every tool. */
static Kernel ask_cpu(void)
{
#ifdef __x86_64__
    /* The registers that the system must save for each. */
    enum { SAVES_AVX = 0x06, SAVES_AVX512 = 0xe6 };
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) ||
        !has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_PCLMUL))
        return KERNEL_BASELINE;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!has_all(saved, SAVES_AVX) || !__get_cpuid_count(7, 0, &a, &b, &c, &d) ||
        !has_all(b, bit_AVX2))
        return KERNEL_BASELINE;
    return has_all(saved, SAVES_AVX512) &&
                   has_all(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512VL | bit_AVX512BW)
               ? KERNEL_AVX512
               : KERNEL_AVX2;
#else
    return KERNEL_BASELINE;
#endif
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

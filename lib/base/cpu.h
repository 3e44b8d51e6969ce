/* Which kernels run. All give the same bytes; ESN_KERNEL forces one. */
#ifndef ESN_BASE_CPU_H
#define ESN_BASE_CPU_H

#include "base/error.h"

typedef enum {
    KERNEL_REFERENCE, /* plain scalar loops */
    KERNEL_BASELINE,  /* 16-byte vectors: SSE2 or NEON */
    KERNEL_AVX2,      /* with FMA and PCLMUL */
    KERNEL_AVX512,
    KERNEL_COUNT,
} Kernel;

extern const char *const kernel_names[]; /* ends with NULL */

bool cpu_supports(Kernel kernel);
/* The forced kernel, or else the widest that this CPU has. */
Kernel cpu_kernel(void);
/* Call before any thread starts. Objects keep the kernel that they were opened with. */
void cpu_force(Kernel kernel);
/* NULL or "" leaves the choice alone. */
bool cpu_force_named(const char *name, Error *error);

#endif

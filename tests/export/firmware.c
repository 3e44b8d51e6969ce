/* What a program holds of each model in models.h, and nothing else. */
#include "models.h"

#define MODEL(name, print)                                                                         \
    name##_state name##_memory;                                                                    \
    int name##_run(const double *inputs, double *outputs);                                         \
    int name##_run(const double *inputs, double *outputs)                                          \
    {                                                                                              \
        if (!inputs)                                                                               \
            name##_reset(&name##_memory);                                                          \
        return inputs && name##_step(&name##_memory, inputs, outputs);                             \
    }

MODELS

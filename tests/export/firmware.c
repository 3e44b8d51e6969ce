/* What a program holds of each model in models.h, and nothing else. */
#include "models.h"

#define NUMBERS(name) name##_step(&name##_memory, inputs, outputs)
#define LABEL NUMBERS
#define FORECAST(name) name##_forecast(&name##_memory, inputs, inputs[-1], inputs + 1, outputs)

#define MODEL(name, kind)                                                                          \
    name##_state name##_memory;                                                                    \
    int name##_run(const double *inputs, double *outputs);                                         \
    int name##_run(const double *inputs, double *outputs)                                          \
    {                                                                                              \
        if (!inputs)                                                                               \
            name##_reset(&name##_memory);                                                          \
        return inputs && kind(name);                                                               \
    }

MODELS

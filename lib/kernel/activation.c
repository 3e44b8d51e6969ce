#include "kernel/activation.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

const char *const activation_names[] = {"tanh",     "relu",     "leaky-relu", "sigmoid",
                                        "softplus", "gelu",     "silu",       "sin",
                                        "abs",      "identity", NULL};

static bool is_rectifier(Activation activation)
{
    return activation == ACTIVATION_RELU || activation == ACTIVATION_LEAKY_RELU ||
           activation == ACTIVATION_SOFTPLUS || activation == ACTIVATION_GELU ||
           activation == ACTIVATION_SILU;
}

double activation_odd_slope(Activation activation)
{
    if (activation == ACTIVATION_LEAKY_RELU)
        return 1 + LEAKY_SLOPE;
    if (activation == ACTIVATION_IDENTITY)
        return 2;
    return is_rectifier(activation) ? 1 : 0;
}

double activation_stable_gain(Activation activation)
{
    if (activation == ACTIVATION_ABS || activation == ACTIVATION_IDENTITY)
        return 1;
    return is_rectifier(activation) ? M_SQRT2 : INFINITY;
}

/* The units' nonlinearities. Specs store these numbers, so new ones go last. */
#ifndef ESN_NUM_ACTIVATION_H
#define ESN_NUM_ACTIVATION_H

typedef enum {
    ACTIVATION_TANH,
    ACTIVATION_RELU,
    ACTIVATION_LEAKY_RELU,
    ACTIVATION_SIGMOID,
    ACTIVATION_SOFTPLUS,
    ACTIVATION_GELU,
    ACTIVATION_SILU,
    ACTIVATION_SIN,
    ACTIVATION_ABS,
    ACTIVATION_IDENTITY,
    ACTIVATION_COUNT,
} Activation;

extern const char *const activation_names[]; /* ends with NULL */

#endif

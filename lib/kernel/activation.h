/* The units' nonlinearities. Specs store these numbers, so new ones go last. */
#ifndef ESN_KERNEL_ACTIVATION_H
#define ESN_KERNEL_ACTIVATION_H

/*
 * Largest errors, for finite z. "Mixed" is over the larger of 1 and the true value.
 *
 *   name        function                  f32      f64      error
 *   tanh        tanh(z)                   6e-7     1e-15    relative
 *   relu        max(0, z)                 0        0
 *   leaky-relu  max(z / 100, z)           1.2e-7   3e-16    relative
 *   sigmoid     1 / (1 + exp(-z))         2e-7     4e-16    absolute
 *   softplus    log(1 + exp(z))           3e-7     6e-16    mixed
 *   gelu        z * normal_cdf(z)         2e-7     4e-16    mixed
 *   silu        z / (1 + exp(-z))         2e-7     4e-16    mixed
 *   sin         sin(z)                    3e-7     6e-16    absolute, for |z| up to 1e4 (f64: 1e8)
 *   abs         |z|                       0        0
 *   identity    z                         0        0
 */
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

#define LEAKY_SLOPE 0.01

/* The c for which f(z) - f(-z) = c z at every z, or 0 when there is none. */
double activation_odd_slope(Activation activation);
/* The gain past which a large random state grows instead of shrinking; infinite if bounded. */
double activation_stable_gain(Activation activation);

#endif

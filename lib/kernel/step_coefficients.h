/* The activations' fitted polynomials, lowest power first, for the kernels and for exported code.
 */
#ifndef ESN_KERNEL_STEP_COEFFICIENTS_H
#define ESN_KERNEL_STEP_COEFFICIENTS_H

/* In f32, tanh(x) = x * above(x * x) / below(x * x). */
static const double tanh_above[] = {1, 0.129303575, 0.00295581063, 1.14751465e-05};
static const double tanh_below[] = {1, 0.462636113, 0.0238357987, 0.000239315355, 2.47324294e-07};

/* normal_cdf(-x) * exp(x * x / 2) against (x - 4) / (x + 4), through Chebyshev's points */
static const double gelu_tail_f32[] = {0.0944106408,   -0.170397743,  0.124379534,
                                       -0.0717051917,  0.030859432,   -0.00852725892,
                                       0.000505853783, 0.000785684644};
static const double gelu_tail_f64[] = {
    0.09441064130196906,    -0.1703977215484554,    0.12437925533921634,    -0.07170740733785413,
    0.030864804109187714,   -0.00849209547160254,   0.0005075620195065604,  0.0006388135534130255,
    -0.0001871840511445387, -4.555147041576811e-05, 2.8652518355431782e-05, 4.618035560979324e-06,
    -4.345471345019489e-06, -8.495895849312711e-07, 7.446061781390446e-07,  3.816264191394678e-07,
    5.7425556796818556e-08};

#endif

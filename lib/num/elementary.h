/* Our own functions, because libm's differ between architectures. sqrt is exact everywhere. */
#ifndef ESN_NUM_ELEMENTARY_H
#define ESN_NUM_ELEMENTARY_H

/* Each is within a relative 1e-15. The sine is within an absolute 1e-15, for |x| up to 1e8. */
double portable_exp(double x);
double portable_log(double x);
double portable_sin(double x);
double portable_tanh(double x);

#endif

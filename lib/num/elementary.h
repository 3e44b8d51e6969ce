/* Our own functions, because libm's differ between architectures. sqrt is exact everywhere. */
#ifndef ESN_NUM_ELEMENTARY_H
#define ESN_NUM_ELEMENTARY_H

double portable_exp(double x);
double portable_log(double x);
double portable_sin(double x);
double portable_tanh(double x);

#endif

/* What the input stage does with one value. */
#ifndef ESN_RESERVOIR_PLAIN_INPUT_H
#define ESN_RESERVOIR_PLAIN_INPUT_H

#include "kernel/step.h"

typedef struct {
    double offset, scale;
    double mean;  /* stands for a value that is missing from the start: the least surprising one */
    double reach; /* from the offset; anything further is too large to be a reading */
} InputRule;

INLINE bool input_is_absurd(const InputRule *rule, double value)
{
    return value - rule->offset > rule->reach || rule->offset - value > rule->reach;
}

INLINE double input_scale(const InputRule *rule, double value)
{
    return (value - rule->offset) / rule->scale;
}

#endif

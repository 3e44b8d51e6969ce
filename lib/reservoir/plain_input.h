/* What the input stage does with one value. */
#ifndef ESN_RESERVOIR_PLAIN_INPUT_H
#define ESN_RESERVOIR_PLAIN_INPUT_H

#include "kernel/step.h"
#include "reservoir/plain_angle.h"
#include "reservoir/plain_running.h"

#define MISSING_VALUE __builtin_nan("")

/* Specs store these numbers. */
typedef enum { INPUT_NUMBER, INPUT_ANGLE, INPUT_CATEGORICAL } InputForm;

typedef struct {
    double offset, scale;
    double mean;  /* stands for a value that is missing from the start: the least surprising one */
    double reach; /* from the offset; anything further is too large to be a reading */
    double running_rows; /* 0 if its scale is fixed */
    InputForm form;
    unsigned channel_count, second_channel;
} InputRule;

INLINE bool input_is_absurd(const InputRule *rule, double value)
{
    return value - rule->offset > rule->reach || rule->offset - value > rule->reach;
}

INLINE double input_scale(const InputRule *rule, double value)
{
    return (value - rule->offset) / rule->scale;
}

/* A number is scaled, an angle gives its sine and cosine, and a mode lights one of its channels. */
INLINE double input_derive(const InputRule *rule, double value, unsigned part)
{
    if (rule->form == INPUT_NUMBER)
        return input_scale(rule, value);
    if (rule->form == INPUT_CATEGORICAL || value != value)
        return value == part;
    return part == 0 ? angle_sine(value) : angle_cosine(value);
}

INLINE size_t input_channel(const InputRule *rule, size_t input, unsigned part)
{
    return part == 0 ? input : rule->second_channel + part - 1;
}

/*
 * Takes a row into `held`, which has each input's last value and then, if any scale runs, each
 * one's RUNNING_SIZE. A missing value leaves the one before it in place; with no `values`, all do.
 */
INLINE void inputs_hold(const InputRule *rules, size_t count, double *held, const double *values,
                        double *scaled)
{
    for (size_t i = 0; i < count; i++) {
        const InputRule *rule = &rules[i];
        bool present = values && values[i] == values[i];
        if (present)
            held[i] = values[i];
        if (rule->running_rows > 0)
            scaled[i] =
                running_take(held + count + RUNNING_SIZE * i, held[i], present, rule->running_rows);
        else if (rule->form == INPUT_NUMBER)
            scaled[i] = input_scale(rule, held[i]);
        else
            for (unsigned part = 0; part < rule->channel_count; part++)
                scaled[input_channel(rule, i, part)] = input_derive(rule, held[i], part);
    }
}

#endif

/*
 * Judges residuals. The threshold is their usual size times a factor for the tail, and both are
 * followed as quantiles. A single quantile would take a long fault for many false alarms, rise to
 * meet it, and stay blind for thousands of rows after.
 */
#ifndef ESN_ONLINE_ALARM_H
#define ESN_ONLINE_ALARM_H

#include "online/quantile.h"

typedef struct {
    QuantileSteps usual, tail;
} AlarmSteps;

typedef struct {
    double threshold;   /* in expected errors, before anything is learned */
    double most_recent; /* more recent grave alarms than this are a fault */
    AlarmSteps calm, in_fault;
} AlarmRule;

/* Part of a key state. */
typedef struct {
    double usual, tail; /* multiples, as in quantile.h */
    double recent;      /* a fading count of grave alarms */
} AlarmState;

AlarmRule alarm_rule(double false_alarm_rate);

/* `size` is the residual's, in expected errors. A score above 1 is an alarm. */
double alarm_score(const AlarmRule *rule, AlarmState *state, double size, bool frozen);

#endif

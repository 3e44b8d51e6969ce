#include "model/alarm.h"

#define SHARE_ABOVE_USUAL 0.25
#define NORMAL_USUAL_SIZE 1.1503 /* which that share of a standard normal's values exceed */

/* Only the start of a run of alarms may be false; the rest is taken for a fault. */
#define DOUBTED_RUN 8

AlarmRule alarm_rule(double false_alarm_rate)
{
    return (AlarmRule){
        .threshold = normal_size_exceeded_by(false_alarm_rate),
        .usual = quantile_steps(SHARE_ABOVE_USUAL, 0.02),
        .usual_in_alarm = quantile_steps(SHARE_ABOVE_USUAL, 0.003),
        .tail = quantile_steps(false_alarm_rate, 0.04),
    };
}

double alarm_score(const AlarmRule *rule, AlarmState *state, double size)
{
    size /= quantile_multiple(state->usual);
    double score = size / (rule->threshold * quantile_multiple(state->tail));
    state->run = score > 1 ? state->run + 1 : 0;
    bool in_fault = state->run > DOUBTED_RUN;
    quantile_update(&state->usual, in_fault ? rule->usual_in_alarm : rule->usual,
                    size > NORMAL_USUAL_SIZE);
    if (!in_fault)
        quantile_update(&state->tail, rule->tail, score > 1);
    return score;
}

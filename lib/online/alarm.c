#include "online/alarm.h"

#define SHARE_ABOVE_USUAL 0.25
#define NORMAL_USUAL_SIZE 1.1503 /* which that share of a standard normal's values exceed */

/* Grave alarms stay recent for about this many rows. A few more than chance gives are a fault. */
#define GRAVE_SCORE 1.25
#define RECENT_ROWS 30
#define SPARE_ALARMS 4
/* A threshold that has sunk below this share of its start, and then meets a fault, starts again. */
#define LULLED 0.5

static AlarmSteps alarm_steps(double false_alarm_rate, double usual, double tail)
{
    return (AlarmSteps){quantile_steps(SHARE_ABOVE_USUAL, usual),
                        quantile_steps(false_alarm_rate, tail)};
}

AlarmRule alarm_rule(double false_alarm_rate)
{
    return (AlarmRule){
        .threshold = normal_size_exceeded_by(false_alarm_rate),
        .most_recent = SPARE_ALARMS + 2 * RECENT_ROWS * false_alarm_rate,
        .calm = alarm_steps(false_alarm_rate, 0.02, 0.05),
        .in_fault = alarm_steps(false_alarm_rate, 0.003, 0.0005),
    };
}

double alarm_score(const AlarmRule *rule, AlarmState *state, double size, bool frozen)
{
    size /= quantile_multiple(state->usual);
    double score = size / (rule->threshold * quantile_multiple(state->tail));
    double faded = state->recent > 1e-9 ? state->recent * (1 - 1.0 / RECENT_ROWS) : 0;
    state->recent = faded + (score > GRAVE_SCORE);
    bool in_fault = state->recent > rule->most_recent;
    const AlarmSteps *steps = in_fault ? &rule->in_fault : &rule->calm;
    quantile_update(&state->usual, steps->usual, size > NORMAL_USUAL_SIZE, frozen);
    quantile_update(&state->tail, steps->tail, score > 1, frozen);
    if (in_fault && quantile_multiple(state->usual) * quantile_multiple(state->tail) < LULLED)
        *state = (AlarmState){0};
    return score;
}

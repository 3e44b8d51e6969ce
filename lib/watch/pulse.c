#include "watch/pulse.h"

#include "watch/norm.h"

enum { FEWEST_STEPS = 16, STEPS_KEPT = 100, SLACK_STEPS = 6, GAP_STEPS = 8, MOST_BEHIND = 3 };

double pulse_limit(const Pulse *pulse)
{
    return pulse->steps < FEWEST_STEPS ? INFINITY
                                       : streak_limit(&pulse->gaps, SLACK_STEPS * pulse->usual);
}

Beat pulse_beat(Pulse *pulse, double time, double *clock)
{
    double step = pulse->started ? time - pulse->latest : 0, limit = pulse_limit(pulse);
    Beat beat = {step > limit, step > lesser(limit, GAP_STEPS * pulse->usual) && pulse->steps > 0};
    /* A late row changes nothing, but a clock that was set back is followed. */
    pulse->behind = step < 0 ? pulse->behind + 1 : 0;
    if (step >= 0 || pulse->behind > MOST_BEHIND)
        pulse->latest = time;
    if (step > 0) {
        /* One wild time must not make all the other keys look silent. */
        *clock = greater(*clock, pulse->heard + lesser(step, isinf(limit) ? pulse->usual : limit));
        streak_wait(&pulse->gaps, greater(step, pulse->waited), pulse->usual);
        /* Rows that come in batches are late by the wall clock alone, and that becomes a habit. */
        streak_end(&pulse->gaps, greater(step, pulse->waited), beat.overdue || pulse->waited > 0);
        if (!beat.overdue)
            smooth(&pulse->usual, step, lesser(++pulse->steps, STEPS_KEPT));
    }
    pulse->heard = *clock;
    pulse->waited = 0;
    pulse->started = true;
    return beat;
}

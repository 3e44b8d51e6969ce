#include "reservoir/input_clock.h"

#include <math.h>

#include "clock/duration.h"

/* By then a default reservoir has forgotten all but the held values, so bridging gains nothing. */
enum { DEFAULT_GAP_STEPS = 100 };
/* But a profile is worth keeping for longer. */
enum { DEFAULT_GAP_PERIODS = 4 };

/* Times near today's are rounded by a few tenths of a microsecond. */
#define ROUNDING 1e-6

/* Bounds the work that one row can cause. */
#define MOST_GAP_STEPS 1e7

double spec_usual_gap(const Spec *spec)
{
    double longest = spec_longest_season(spec);
    return fmax(DEFAULT_GAP_STEPS, DEFAULT_GAP_PERIODS * longest) * spec->every;
}

bool spec_set_step(Spec *spec, double seconds, Error *error)
{
    spec->every = seconds;
    spec->gap_defaulted |= spec->max_gap == 0;
    if (spec->gap_defaulted)
        spec->max_gap = spec_usual_gap(spec);
    return (seconds >= ROUNDING && spec->max_gap >= seconds &&
            spec->max_gap <= MOST_GAP_STEPS * seconds) ||
           FAIL_USAGE(error,
                      "--max-gap %s does not suit rows that come every %s; give from one step to "
                      "ten million",
                      DURATION(spec->max_gap), DURATION(seconds));
}

bool spec_settle_seasons(Spec *spec, Error *error)
{
    OutlookSettings *outlook = &spec->outlook;
    for (; outlook->asked_count > 0; outlook->asked_count--) {
        Extent asked = outlook->asked[outlook->asked_count - 1];
        if (asked.in_seconds && spec->every == 0)
            return FAIL_USAGE(error,
                              "--season: a time such as %s needs the rows' step; give --time and "
                              "--every, or count rows",
                              DURATION(asked.amount));
        double rows = round(asked.in_seconds ? asked.amount / spec->every : asked.amount);
        if (rows < 2 || rows > MAX_PERIOD)
            return FAIL_USAGE(error,
                              "--season: a period of %.0f rows will not do; give from 2 to %d, or "
                              "change the step with esn-resample",
                              rows, MAX_PERIOD);
        spec_add_season(spec, (uint32_t)rows);
    }
    return spec->every == 0 || spec_set_step(spec, spec->every, error);
}

StateLayout step_clock_layout(const Spec *spec)
{
    StateLayout layout = {0};
    state_layout_add(&layout, "STEP", spec->every > 0 ? sizeof(StepClock) / sizeof(double) : 0,
                     sizeof(double));
    return layout;
}

static bool is_long(const Spec *spec, double seconds)
{
    return spec->max_gap > 0 && seconds > spec->max_gap + ROUNDING;
}

static Tick tick_on_steps(const Spec *spec, double latest, StepClock *clock, double now)
{
    Tick tick = {TICK_NEXT, .seconds = now - latest};
    if (isnan(latest)) { /* the very first stamp may be the wrong one, until a second agrees */
        *clock = (StepClock){now, -INFINITY, now, NAN};
    } else if (tick.seconds < ROUNDING) {
        bool is_back = now > clock->jump_from && is_long(spec, clock->jump_to - now);
        tick.kind = is_back ? TICK_RETURN : TICK_STALE;
        if (is_back)
            *clock = (StepClock){now, NAN, NAN, clock->jump_to};
    } else if (is_long(spec, now - clock->stepped)) {
        tick.kind = fabs(now - clock->wrong) <= spec->max_gap ? TICK_WRONG : TICK_GAP;
        if (tick.kind == TICK_GAP)
            *clock = (StepClock){now, latest, now, clock->wrong};
    } else {
        /* A step belongs to the row nearest its time, so both jitter and a faster feed keep pace.
         */
        double slack = fmin(spec->every, tick.seconds) / 2;
        double steps = floor((now - clock->stepped + slack) / spec->every);
        tick.kind = steps >= 1 ? TICK_NEXT : TICK_EARLY;
        if (steps >= 1) {
            tick.missed = (uint64_t)steps - 1;
            clock->stepped = now;
            clock->jump_from = isinf(clock->jump_from) ? NAN : clock->jump_from;
        }
    }
    return tick;
}

Tick clock_tick(const Spec *spec, double *latest, StepClock *clock, double now)
{
    Tick tick = {is_long(spec, fabs(now - *latest)) ? TICK_GAP : TICK_NEXT,
                 .seconds = now - *latest};
    if (spec->every > 0)
        tick = tick_on_steps(spec, *latest, clock, now);
    if (tick.kind != TICK_STALE && tick.kind != TICK_WRONG)
        *latest = now;
    return tick;
}

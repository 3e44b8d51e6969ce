#include "glitch/jumps.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "num/error_code.h"

#define WILD_FACTOR 5
/* No flood comes and goes so fast, so such values need not be equal to make one glitch. */
#define ABSURD_FACTOR 50
/* A step, or one out and one back, is worth a word if it is so many times any other. */
#define LONE_FACTOR 3
enum {
    LONGEST_GLITCH = 3, /* for more rows, a value that is no error code is the new level */
    ENOUGH_STEPS = 2 * FEW_JUMPS,
    RISES_PER_RESET = 8,
};

static double size_of(Jump jump)
{
    return fabs(jump.to - jump.from);
}

double jumps_usual(const Jumps *jumps)
{
    return size_of(jumps->largest[min_size(jumps->steps / 2, FEW_JUMPS - 1)]);
}

/* An error code needs less evidence than another value. */
bool jumps_is_wild(const Jumps *jumps, Jump jump)
{
    return jumps->steps > 0 && size_of(jump) > WILD_FACTOR * jumps_usual(jumps) &&
           (jumps->steps >= ENOUGH_STEPS || looks_like_error_code(jump.to));
}

bool jumps_is_rare(const Jumps *jumps, Jump jump)
{
    return jumps->steps < ENOUGH_STEPS ? size_of(jump) > 0 : jumps_is_wild(jumps, jump);
}

static void rank(Jumps *jumps, Jump jump)
{
    Jump *largest = jumps->largest;
    size_t at = FEW_JUMPS;
    while (at > 0 && size_of(jump) > size_of(largest[at - 1]))
        at--;
    if (at == FEW_JUMPS)
        return;
    memmove(largest + at + 1, largest + at, (FEW_JUMPS - 1 - at) * sizeof jump);
    largest[at] = jump;
}

static void believe(Jumps *jumps, Trail *trail, double value, TextPlace place)
{
    Jump step = {trail->believed, value, place, trail->unsure};
    if (trail->started && step.to != step.from) {
        rank(jumps, step);
        jumps->steps++;
        jumps->falls += step.to < step.from;
        if (step.to < step.from / 2 && step.to >= 0 && jumps->resets++ == 0)
            jumps->first_reset = step;
    }
    *trail = (Trail){value, .shift = trail->shift, .started = true, .unsure = !trail->started,
                     .last_step = trail->started ? step.to - step.from : 0};
}

static void doubt(Jumps *jumps, Trail *trail, Jump jump)
{
    *trail = (Trail){jump.from, jump.to, jump.place.line, trail->shift, 1, true, trail->unsure, 0};
    jumps->glitch_count++;
    if (jumps->listed < FEW_JUMPS)
        jumps->glitches[jumps->listed++] = jump;
}

static void acquit(Jumps *jumps, Trail *trail, const char *name)
{
    jumps->glitch_count--;
    size_t kept = 0;
    for (size_t i = 0; i < jumps->listed; i++)
        if (jumps->glitches[i].place.line != trail->doubted_line ||
            jumps->glitches[i].to != trail->doubted)
            jumps->glitches[kept++] = jumps->glitches[i];
    jumps->listed = kept;
    trail->shift += trail->unsure ? 0 : trail->doubted - trail->believed;
    believe(jumps, trail, trail->doubted, (TextPlace){name, trail->doubted_line});
}

/* Real spikes differ, so one value that comes again and again never becomes the standard. */
static void convict(Jumps *jumps, const Trail *trail)
{
    bool again = jumps->glitch_count > 1 && trail->doubted == jumps->last_glitch;
    jumps->last_glitch = trail->doubted;
    if (!again && !looks_like_error_code(trail->doubted))
        rank(jumps, (Jump){trail->believed, .to = trail->doubted});
}

/* A column's first steep rise is unlike all before it, but each step follows from the last. */
static bool gathers_pace(const Trail *trail, Jump step)
{
    return (step.to - step.from) * trail->last_step > 0 &&
           size_of(step) <= WILD_FACTOR * fabs(trail->last_step);
}

Belief jumps_add(Jumps *jumps, Trail *trail, double value, double more, TextPlace place)
{
    if (isnan(value)) {
        trail->unsure = true;
        return VALUE_BELIEVED;
    }
    Jump step = {trail->believed, value, .place = place};
    bool wild = trail->started && jumps_is_wild(jumps, step);
    Belief belief = VALUE_BELIEVED;
    if (trail->doubted_rows == 0 && wild &&
        (looks_like_error_code(value) ||
         (!gathers_pace(trail, step) &&
          jumps_is_wild(jumps, (Jump){.to = size_of(step) / more})))) {
        doubt(jumps, trail, step);
        return VALUE_DOUBTED;
    }
    bool away = wild || fabs(value - trail->doubted) < size_of(step);
    if (trail->doubted_rows > 0 && away) {
        bool goes_on =
            value == trail->doubted || size_of(step) > ABSURD_FACTOR * jumps_usual(jumps);
        if (looks_like_error_code(value) || (goes_on && trail->doubted_rows++ < LONGEST_GLITCH))
            return VALUE_DOUBTED;
        if (looks_like_error_code(trail->doubted)) {
            trail->started = false; /* the column has moved on meanwhile */
            belief = VALUE_ENDS_GLITCH;
        } else {
            acquit(jumps, trail, place.name);
            belief = VALUE_ENDS_JUMP;
        }
    } else if (trail->doubted_rows > 0) {
        convict(jumps, trail);
        belief = VALUE_ENDS_GLITCH;
    }
    believe(jumps, trail, value, place);
    return belief;
}

static void tell(const Reporter *reporter, const char *column, Jump jump, const char *meaning)
{
    report_warning(reporter, "%s:%" PRIu64 ": column %s: %.10g after %.10g %s", jump.place.name,
                   jump.place.line, QUOTED(column), jump.to, jump.from, meaning);
}

/* What was wild at the time may have proved usual since. */
static void report_glitches(const Jumps *jumps, const char *column, const Reporter *reporter)
{
    size_t named = 0;
    for (const Jump *glitch = jumps->glitches; glitch < jumps->glitches + jumps->listed; glitch++) {
        if (!jumps_is_wild(jumps, *glitch))
            continue;
        named++;
        tell(reporter, column, *glitch,
             "looks like a glitch, so it is left out of the fit; if it marks a missing value, give "
             "it to esn-gen --na, or keep it with --keep-glitches");
    }
    if (named > 0 && jumps->glitch_count > named)
        report_warning(reporter, "column %s: glitches left out: %" PRIu64, QUOTED(column),
                       jumps->glitch_count);
    else if (jumps->listed - named > FEW_JUMPS / 2)
        tell(
            reporter, column, jumps->glitches[0],
            "is the first of many lone spikes, so all but the first few are taken as real; if they "
            "are not, blank them, name a marker with --na, or give --loss absolute");
}

static bool is_lone(const Jumps *jumps, Jump jump)
{
    return jumps->steps >= ENOUGH_STEPS && size_of(jump) > LONE_FACTOR * size_of(jumps->largest[2]);
}

void jumps_report(const Jumps *jumps, const char *column, bool is_target, const Reporter *reporter)
{
    report_glitches(jumps, column, reporter);
    /* The hour of the day resets too, and is a sound input. */
    if (jumps->resets > 0 && jumps->resets == jumps->falls &&
        jumps->steps > RISES_PER_RESET * jumps->resets &&
        (is_target || jumps_is_wild(jumps, jumps->first_reset))) {
        tell(reporter, column, jumps->first_reset,
             "looks like the reset of a counter; learn from what it gains in each step instead, "
             "with esn-resample --by COLUMN=increase");
        return;
    }
    for (const Jump *jump = jumps->largest; jumps_is_wild(jumps, *jump) || is_lone(jumps, *jump);
         jump++)
        if (jump->place.name)
            tell(reporter, column, *jump,
                 jumps->splits_keys && !jump->unsure && jumps_is_wild(jumps, *jump)
                     ? "is a jump like no other, so its key is left out of the fit until it jumps "
                       "back; if that is wrong, give --keep-glitches"
                     : "is a jump like no other, and is taken as real; if it is not, blank it, or "
                       "train on one side of it");
}

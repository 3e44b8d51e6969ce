#include "glitch/stalls.h"

#include <inttypes.h>
#include <math.h>

enum { STUCK_FACTOR = 10, ENOUGH_RUNS = 100 };

bool stalls_is_stuck(const Stalls *stalls, const Stall *stall)
{
    return stalls->ended >= ENOUGH_RUNS &&
           stall->rows > STUCK_FACTOR * (stalls->lengths[FEW_STALLS - 1] + 1);
}

void stalls_add(Stalls *stalls, Stall *current, double value, double usual_step, TextPlace place)
{
    if (current->rows > 0 && value == current->value) {
        if (++current->rows > stalls->worst.rows && stalls_is_stuck(stalls, current))
            stalls->worst = *current;
        return;
    }
    uint64_t rows = current->rows;
    stalls->ended += rows > 0;
    for (size_t i = 0; i < FEW_STALLS; i++) {
        uint64_t held = stalls->lengths[i];
        stalls->lengths[i] = held > rows ? held : rows;
        rows = held > rows ? rows : held;
    }
    Range *seen = &stalls->seen;
    *seen = stalls->ended > 0 ? (Range){fmin(seen->low, value), fmax(seen->high, value)}
                              : (Range){value, value};
    bool at_end = value == 0 || value == seen->low || value == seen->high;
    *current = (Stall){value, 1, place, at_end && fabs(value - current->value) <= 2 * usual_step};
}

void stalls_report(const Stalls *stalls, const char *column, bool is_target,
                   const Reporter *reporter)
{
    const Stall *worst = &stalls->worst;
    if (stalls_is_stuck(stalls, worst))
        report_warning(reporter,
                       "%s:%" PRIu64 ": column %s: stands at %.10g for %" PRIu64 " rows, unlike "
                       "elsewhere; %s",
                       worst->first.name, worst->first.line, QUOTED(column), worst->value,
                       worst->rows,
                       is_target && !worst->rests
                           ? "that is left out of the fit, unless you give --keep-glitches"
                           : "if the sensor was stuck, blank those cells");
}

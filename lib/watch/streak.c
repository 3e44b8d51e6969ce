#include "watch/streak.h"

#include "watch/norm.h"

/* In lengths of the streak, so that a nightly pause is a habit at any rate of rows. */
enum { HABIT_WITHIN = 5, KEPT_FOR = 50 };

void streak_wait(Streak *streak, double elapsed, double step)
{
    streak->since += elapsed;
    if (streak->longest > 0)
        smooth(&streak->longest, 0,
               1 + (MEMORY_ROWS * step + KEPT_FOR * streak->longest) / elapsed);
}

void streak_end(Streak *streak, double length, bool was_fault)
{
    if (was_fault) {
        double habit = lesser(length, streak->excess);
        streak->excess = length;
        length = streak->since - length < HABIT_WITHIN * habit ? habit : 0;
        streak->since = 0;
    }
    streak->longest = greater(streak->longest, length);
}

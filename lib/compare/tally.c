#include "compare/tally.h"

#include <stdlib.h>

/* At each end. Of the 16 or more that a long text has, two can hold a glitch and its echo. */
enum { STRETCHES_PER_TRIMMED = 8 };

static Misses sum_of(const Misses *misses, size_t count)
{
    Misses sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum.count += misses[i].count;
        for (size_t side = 0; side < SIDES; side++)
            sum.sums[side] += misses[i].sums[side];
    }
    return sum;
}

void tally_add(Tally *tally, Misses misses)
{
    if (misses.count == 0)
        return;
    if (tally->rows >> tally->doublings == MOST_STRETCHES) {
        for (size_t i = 0; i < MOST_STRETCHES; i++)
            tally->stretches[i] =
                2 * i < MOST_STRETCHES ? sum_of(tally->stretches + 2 * i, 2) : (Misses){0};
        tally->doublings++;
    }
    Misses *stretch = &tally->stretches[tally->rows++ >> tally->doublings];
    *stretch = sum_of((const Misses[]){*stretch, misses}, 2);
}

static int by_gain(const void *one, const void *other)
{
    const Misses *a = one, *b = other;
    double gain = a->sums[SIDE_OLD] - a->sums[SIDE_NEW];
    double rival = b->sums[SIDE_OLD] - b->sums[SIDE_NEW];
    return (gain > rival) - (gain < rival);
}

Verdict tally_verdict(Tally *tally)
{
    size_t count = (size_t)((tally->rows - 1) >> tally->doublings) + 1;
    size_t trimmed = (count + STRETCHES_PER_TRIMMED - 1) / STRETCHES_PER_TRIMMED;
    Misses all = sum_of(tally->stretches, count);
    qsort(tally->stretches, count, sizeof *tally->stretches, by_gain);
    Misses middle = sum_of(tally->stretches + trimmed, count - 2 * trimmed);
    Verdict verdict = {.rows = tally->rows};
    for (size_t side = 0; side < SIDES; side++) {
        verdict.all[side] = all.sums[side] / all.count;
        verdict.trimmed[side] = middle.sums[side] / middle.count;
    }
    return verdict;
}

/*
 * Two readouts' errors, in stretches of consecutive rows. A glitch spoils the rows after it too, so
 * it is whole stretches that are left out: those that favour either readout the most.
 */
#ifndef ESN_COMPARE_TALLY_H
#define ESN_COMPARE_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SIDE_OLD, SIDE_NEW, SIDES };
enum { MOST_STRETCHES = 32, FEWEST_TALLIED_ROWS = 8 };

typedef struct {
    double count, sums[SIDES];
} Misses;

/* Start from {0}. */
typedef struct {
    Misses stretches[MOST_STRETCHES];
    unsigned doublings; /* of a stretch's rows, from 1 */
    uint64_t rows;
} Tally;

typedef struct {
    uint64_t rows;
    const char *measure;
    double all[SIDES], trimmed[SIDES]; /* means */
} Verdict;

/* One row's, unless it has none. */
void tally_add(Tally *tally, Misses misses);
/* It must have FEWEST_TALLIED_ROWS, and is of no more use. */
Verdict tally_verdict(Tally *tally);

static inline bool verdict_is_for_new(const Verdict *verdict)
{
    return verdict->trimmed[SIDE_NEW] < verdict->trimmed[SIDE_OLD];
}

#endif

/* The usual time between rows, from a histogram whose size does not depend on their number. */
#ifndef ESN_CLOCK_CADENCE_H
#define ESN_CLOCK_CADENCE_H

#include <stdbool.h>
#include <stdint.h>

enum { CADENCE_BINS_PER_OCTAVE = 8, CADENCE_OCTAVES = 56 };

typedef struct {
    uint64_t count;
    double sum, least, most;
} CadenceBin;

/* Start from {0}. */
typedef struct {
    uint64_t count;
    CadenceBin bins[CADENCE_BINS_PER_OCTAVE * CADENCE_OCTAVES];
} Cadence;

/* Passes over NaN, and anything under a microsecond. */
void cadence_add(Cadence *cadence, double seconds);

typedef struct {
    double seconds;           /* 0 without any steps; a round figure if they jitter */
    uint64_t shorter, longer; /* steps that are unlike it */
} UsualStep;

UsualStep cadence_usual(const Cadence *cadence);

/* Would one of them be taken for the other, and not for half or twice it? */
static inline bool steps_alike(double a, double b)
{
    return a < 1.5 * b && b < 1.5 * a;
}

/* Rows on a grid may leave steps out, but seldom come early. */
static inline bool few_are_early(uint64_t early, uint64_t count)
{
    return count > 0 && early <= count / 20;
}

#endif

/*
 * Finds the glitches that would wreck a column's scale. Floods and price spikes take several rows
 * or come in all sizes, and so fill in the tail. A glitch is one of a few values that stand alone,
 * far beyond all the others. What is found here changes a spec, so it must be beyond doubt.
 */
#ifndef ESN_GLITCH_EXTREMES_H
#define ESN_GLITCH_EXTREMES_H

#include "base/error.h"
#include "num/moments.h"
#include "reservoir/recipe.h"

enum { EXTREMES_A_SIDE = 12 };

typedef struct {
    const char *name; /* of the text, which must outlive it */
    uint64_t line;
} TextPlace;

typedef struct {
    double value;
    uint64_t count;
    TextPlace first;
    Range before; /* of the values that came just before it */
} Extreme;

/* Start from {0}. */
typedef struct {
    Extreme at[2 * EXTREMES_A_SIDE + 1]; /* distinct and ascending */
    size_t count;
    Moments middle; /* of all the other values */
    double latest;
} Extremes;

void extremes_add(Extremes *extremes, double value, TextPlace place);

/*
 * If there are glitches, names them, and gives the moments of the other values and the range to
 * believe: halfway to the nearest glitch, on each side that has one.
 */
bool extremes_find_glitches(const Extremes *extremes, const char *column, const Reporter *reporter,
                            Moments *others, Range *believed);

#endif

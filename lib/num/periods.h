/* Finds the whole-number periods that a set of series share. esn-gen(1) describes the rule. */
#ifndef ESN_NUM_PERIODS_H
#define ESN_NUM_PERIODS_H

#include "num/lagged_series.h"

enum { MOST_PERIODS = 4 };

typedef struct {
    size_t count;
    size_t rows[MOST_PERIODS];
} Periods;

/* Overwrites the series. `expected` periods, such as a day, need less evidence than others. */
bool periods_find(const Series *series, size_t count, const Periods *expected, Periods *found,
                  Error *error);

#endif

/* Readings that are more than a number: a switch's state, or a number with its unit. */
#ifndef ESN_TEXT_PLANT_VALUES_H
#define ESN_TEXT_PLANT_VALUES_H

#include "base/span.h"

enum { LONGEST_UNIT = 15 };

/* On and yes are 1; off and no are 0. */
bool switch_value(Span text, double *value);

/*
 * Cuts a text such as "1012 hPa" in two, if it ends in a known unit after a digit. Units are
 * listed, since other endings may change what a number means: 12.3E, 10am, 1.2k, 3rd.
 */
bool unit_split(Span text, Span *number, Span *unit);

#endif

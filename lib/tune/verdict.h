/* Says in plain words what was found in the data, and whether the forecasts are worth having. */
#ifndef ESN_TUNE_VERDICT_H
#define ESN_TUNE_VERDICT_H

#include "fit/readout.h"

/* "a daily and a weekly rhythm, and a cycle of 25 rows (25h)". `step` is in seconds, or 0. */
void seasons_add_words(Buffer *out, const OutlookSettings *outlook, double step);

/* One line for each target that is also an input, and so has naive rivals. */
void verdict_report(const Reporter *reporter, const Spec *spec, const Readout *readout);

#endif

/* Tells the user what tuning tried, what it gained, and how to make its result again. */
#ifndef ESN_TUNE_TUNE_REPORT_H
#define ESN_TUNE_TUNE_REPORT_H

#include "tune/tuner.h"

/*
 * `inputs` has the names and rules as they were typed. With `verbose`, every trial is listed. The
 * commands that rebuild the result are no message, which has a prefix and a greatest length.
 */
void tune_report(const Reporter *reporter, const Tuner *tuner, const Spec *inputs, bool verbose,
                 Buffer *commands);

#endif

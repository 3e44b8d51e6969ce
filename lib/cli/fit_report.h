/* Tells the user what a fit used, what it chose, and whether the reservoir earned its keep. */
#ifndef ESN_CLI_FIT_REPORT_H
#define ESN_CLI_FIT_REPORT_H

#include "flow/trainer.h"

/* `readout` is NULL when only sums were written. */
void fit_report(const Reporter *reporter, const Trainer *trainer, const Readout *readout);

#endif

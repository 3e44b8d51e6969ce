/* What esn-check says of its measurements. */
#ifndef ESN_CHECK_CHECK_REPORT_H
#define ESN_CHECK_CHECK_REPORT_H

#include "check/capacity.h"
#include "check/diagnosis.h"
#include "cli/summary.h"

typedef struct {
    const Spec *spec;
    const char *file; /* NULL for generated input */
    double delta;
    Findings findings;
    Capacity capacity;
} CheckReport;

void check_report_add(Summary *summary, const CheckReport *report);
/* Warns of what passes but will disappoint. False, with the remedy, if the reservoir fails. */
bool check_report_judge(const CheckReport *report, const Reporter *reporter, Error *error);

#endif

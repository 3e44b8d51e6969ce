/*
 * The sink of esn-forecast. A row without a target is history if one with a target follows, and is
 * otherwise the future. So at the first such row the key's state is set aside, and it is that copy
 * which is saved and forecast from, unless a target comes after all.
 */
#ifndef ESN_FORECAST_INTAKE_H
#define ESN_FORECAST_INTAKE_H

#include "flow/applier.h"
#include "forecast/origins.h"

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Applier *applier; /* for the model, and the plan of a key's state */
    Origins *origins;

    RowSink sink;
    Deferral deferral;
    SinkState kept;
    const Segment *segment;
    WaitingRow *row; /* the one at hand */
    uint64_t targetless;
    bool failed; /* in a farewell, which has no way to say so */
    Error failure;
} Intake;

/* Makes the sink, the deferral and the rest for a stepper. It must not move; close it even if
 * this fails. */
bool intake_open(Intake *intake, bool keyed, Error *error);
/* Once the stepper is open, and resumed. */
void intake_start(Intake *intake, Stepper *stepper);
/* Makes every key's last forecasts, which uses up the states. */
bool intake_finish(Intake *intake, Error *error);
/* Before the stepper is closed. */
void intake_close(Intake *intake);

#endif

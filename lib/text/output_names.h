/* What the columns that we add are called. Writers and readers of predictions both ask here. */
#ifndef ESN_TEXT_OUTPUT_NAMES_H
#define ESN_TEXT_OUTPUT_NAMES_H

#include <stdint.h>

#include "base/buffer.h"

/* In esn-forecast's table, these follow the keys. */
#define TABLE_ORIGIN "origin"
#define TABLE_TIME "time"
#define TABLE_HORIZON "horizon"

/* After a prediction's name. */
#define SUFFIX_LOW "_lo"
#define SUFFIX_HIGH "_hi"
#define SUFFIX_CONFIDENCE "_conf"
/* After a target's. */
#define SUFFIX_PREDICTION "_pred"
#define SUFFIX_ANOMALY "_anomaly"
#define SUFFIX_ALARM "_alarm"

/* What esn-watch adds. */
#define WATCH_SCORE "esn_anomaly"
#define WATCH_ALARM "esn_alarm"
#define WATCH_FAULT "esn_fault"
#define WATCH_CAUSE "esn_cause"

/* T_pred or T_pred_hN. */
void prediction_name_add(Buffer *out, const char *target, uint32_t horizon);
/* The inverse. False if `name` is no prediction's. */
bool prediction_name_split(Span name, Span *target, uint32_t *horizon);

#endif

/* --time, --date-order, --time-format, --time-unit and --zone. */
#ifndef ESN_CLI_TIME_OPTIONS_H
#define ESN_CLI_TIME_OPTIONS_H

#include "cli/tool.h"
#include "clock/time_column.h"

/* The caller frees `time`. */
void time_options_add(Tool *tool, TimeColumn *time);
/* After tool_parse: refuses those that make no sense together. */
bool time_options_check(const TimeColumn *time, Error *error);

#endif

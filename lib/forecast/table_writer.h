/* The table of forecasts, as CSV: a row for each key, origin and horizon. */
#ifndef ESN_FORECAST_TABLE_WRITER_H
#define ESN_FORECAST_TABLE_WRITER_H

#include "base/output.h"
#include "forecast/backlog.h"
#include "forecast/timeline.h"
#include "online/forecaster.h"

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Output *output;
    const Spec *spec;
    const Goal *goal;
    const Timeline *timeline;
    bool intervals;
    unsigned digits; /* 0 is all */

    Buffer header;
    bool *with_truth; /* [target] */
    size_t key_count;
    TimeStyle style;
    uint64_t origins;
} TableWriter;

/*
 * Settles the columns. `key` may be NULL. `spellings` has, for each target, the text's name for it,
 * or NULL where the text lacks it. A later call changes nothing, and refuses other keys.
 */
bool table_writer_begin(TableWriter *writer, const char *key, const char *const *spellings,
                        Error *error);
/* From the backlog's oldest row, as far as the horizon `reach`. */
bool table_writer_add(TableWriter *writer, Span key, Backlog backlog, size_t reach,
                      const Forecast *forecast, Error *error);
/* For a table that is rightly empty. */
void table_writer_finish(TableWriter *writer);
void table_writer_close(TableWriter *writer);

#endif

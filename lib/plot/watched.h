/* What esn-watch added to a text: the columns to draw, and the alarms and faults of each. */
#ifndef ESN_PLOT_WATCHED_H
#define ESN_PLOT_WATCHED_H

#include "clock/time_column.h"
#include "score/align.h"

/* NO_SLOT unless the text came through esn-watch. */
typedef struct {
    size_t alarm, cause;
} WatchSlots;

bool watched_open(WatchSlots *slots, Records *records, Error *error);
/* Lists those of `targets` that the text has or, without any, the numbers of its first record. */
bool watched_columns(Aligner *aligner, const TextList *targets, const TimeColumn *time,
                     TextList *columns, Error *error);

typedef struct {
    bool alarm, fault;
} WatchMarks;

/* Of the current record, as far as they are about this column. */
WatchMarks watched_marks(const WatchSlots *slots, const Fields *fields, const char *column);

#endif

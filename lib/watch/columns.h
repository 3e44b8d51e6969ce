/* The columns that have been met, and what each is to the monitor. */
#ifndef ESN_WATCH_COLUMNS_H
#define ESN_WATCH_COLUMNS_H

#include "record/key_reader.h"
#include "record/time_reader.h"
#include "watch/channel.h"

typedef struct {
    size_t slot; /* in the text at hand, or NO_SLOT */
    bool asked;  /* by --inputs */
    bool watched;
    View view;
    size_t prediction; /* with VIEW_ERROR, the column of the nearest horizon, */
    uint32_t horizon;  /* which is this */
    bool had_number, warned;
} WatchColumn;

/* Start from {0}. */
typedef struct {
    TextList names;
    Buffer room; /* where `items` lies */
    WatchColumn *items;
    size_t age_slot; /* of esn_age, or NO_SLOT */

    /* of the text at hand */
    Records *records;
    const TimeReader *times;
    const KeyReader *keys;
    bool only_asked, told_of_limit;
    TextList newcomers; /* fields that the current record is the first to have */
} WatchColumns;

/* For a checkpoint's columns, before any text. */
bool watch_columns_add(WatchColumns *columns, Span name, Error *error);
/* Before the first records_next. All that it is given must stay in place until the next. */
bool watch_columns_bind(WatchColumns *columns, Records *records, const TimeReader *times,
                        const KeyReader *keys, const TextList *asked, Error *error);
/* For each record, before its cells are read. */
bool watch_columns_welcome(WatchColumns *columns, Error *error);
/* NaN for a cell that is missing or holds text. */
double watch_columns_read(WatchColumns *columns, size_t column);
/* At the end of a text with rows: says what could not be watched, and fails if that is all. */
bool watch_columns_check(const WatchColumns *columns, Error *error);
void watch_columns_free(WatchColumns *columns);

#endif

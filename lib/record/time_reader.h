/* Reads the time of a text's current record, by the rules of a TimeColumn. See esn-time(5). */
#ifndef ESN_RECORD_TIME_READER_H
#define ESN_RECORD_TIME_READER_H

#include "record/records.h"
#include "text/times.h"

/* Owns nothing. What it is bound to must outlive it, and stay in place. */
typedef struct {
    const TimeColumn *time;
    const Fields *fields;
    size_t slot, clock_slot; /* NO_SLOT where there is no such column */
    bool in_date_column;
    DateOrders orders;     /* those that no date has ruled out */
    const Records *unseen; /* until it has been searched for a date that settles the order */
    bool patient;          /* set to take dates as missing until then; see time_reader_settle */
    Quoted doubtful;       /* the first that was so taken */
} TimeReader;

/* Adds the columns to the `wanted` of records_open. */
bool time_column_hints(const TimeColumn *time, TextList *wanted, Error *error);

/* Before the first records_next. Without a time column, every stamp is missing. */
bool time_reader_open(TimeReader *reader, const TimeColumn *time, Records *records, Error *error);
/* The same for bare fields, which cannot be read ahead. The caller names the file. */
bool time_reader_bind(TimeReader *reader, const TimeColumn *time, Fields *fields, Error *error);

/*
 * `previous` is the `seconds` of this series' last stamp, or NaN. A local time that comes twice is
 * the earlier one if that is after `previous`. A cell that is no time is an ERROR_ROW.
 */
bool time_reader_read(TimeReader *reader, double previous, Stamp *stamp, Error *error);

/*
 * Records in `time` what the text has shown so far: its columns, as fields_settle does, and the
 * order of its dates. Fails if a patient reader is still in doubt. The caller names the file.
 */
bool time_reader_settle(const TimeReader *reader, TimeColumn *time, Error *error);

#endif

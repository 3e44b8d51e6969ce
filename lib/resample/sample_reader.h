/* Reads one text's records as a time, a key and numbers by column, from wide or long rows. */
#ifndef ESN_RESAMPLE_SAMPLE_READER_H
#define ESN_RESAMPLE_SAMPLE_READER_H

#include "flow/keys.h"
#include "record/key_reader.h"
#include "record/stamp_cache.h"
#include "record/time_reader.h"
#include "resample/sample.h"
#include "resample/value_columns.h"

typedef struct {
    TextOptions text;
    TimeColumn time;
    KeyOptions keys;
    TextList columns; /* --columns */
    TextList pair;    /* --long */
    TextList markers;
    HowRules rules;
} SampleOptions;

typedef struct {
    size_t slot;
    ValueColumn *column;
} BoundColumn;

/* Start from {0}, and keep it in place. */
typedef struct {
    SampleOptions *options;
    ValueColumns *columns;
    Records records;
    TimeReader times;
    KeyReader keys;
    size_t name_slot, value_slot; /* NO_SLOT for wide rows */
    BoundColumn bound[MAX_COLUMNS];
    size_t bound_count;
    HashIndex bound_slots;
    bool column_is_bound[MAX_COLUMNS];
    TextList unbound;               /* fields that the current record is the first to have */
    uint64_t split, timed, untimed; /* records; the last had numbers and no time */
    bool warned_of_key, may_run;

    /* The current record, or a run of them with one time and key. The samples lack their time and
     * key. */
    Stamp stamp;
    StampCache cache;
    Span key;
    GridSample samples[MAX_COLUMNS];
    size_t count;
} SampleReader;

/* An empty text leaves `records.fields` NULL. Close it even if this fails. */
bool sample_reader_open(SampleReader *reader, SampleOptions *options, ValueColumns *columns,
                        Input *input, Error *error);
/* The next record that has a time and at least one sample. */
ReadStatus sample_reader_next(SampleReader *reader, Error *error);
/* At the end: refuses a text that had no time, and reports records without one. */
bool sample_reader_check(const SampleReader *reader, Error *error);
void sample_reader_close(SampleReader *reader);

#endif

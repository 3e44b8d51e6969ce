/* Reads esn-forecast's table, whose rows are paired already, and counts the steps between them. */
#ifndef ESN_SCORE_FORECAST_TABLE_H
#define ESN_SCORE_FORECAST_TABLE_H

#include "record/time_reader.h"

/* Where a pair lies. */
typedef struct {
    Span key;
    uint64_t sequence; /* no two of a text's have the same number */
    uint64_t position; /* of the row that it is about, in steps within the sequence */
    uint32_t horizon;
    /* The rest only in a forecast table. */
    Stamp origin, time; /* row numbers read as epoch times */
    bool new_origin;
} Place;

/* What the table has shown of one key. All zero at first. */
typedef struct {
    uint64_t sequence, position; /* of the latest origin */
    double origin;
    struct {
        double time;
        uint32_t horizon;
    } nearest, furthest; /* of that origin's rows */
} OriginTrack;

/* It must not move. */
typedef struct {
    Column key; /* the columns before the origin */
    TimeColumn origin_column, time_column;
    TimeReader origin, time;
    size_t horizon_slot;
    uint64_t sequences;
} ForecastTable;

bool is_forecast_table(const Layout *layout);

/* `zone` is that of local times, and must outlive it. Close it even if this fails. */
bool forecast_table_open(ForecastTable *table, Records *records, const Zone *zone, Error *error);
void forecast_table_close(ForecastTable *table);

/* Sets all of `place` but its key, from the current record. A bad cell is an ERROR_ROW. */
bool forecast_table_place(ForecastTable *table, OriginTrack *track, Place *place, Error *error);

#endif

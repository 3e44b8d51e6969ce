#include "score/forecast_table.h"

#include <math.h>

#include "record/key_reader.h"
#include "text/output_names.h"

static size_t column_of(const Layout *layout, const char *name)
{
    return text_list_find(&layout->names, span_of(name));
}

bool is_forecast_table(const Layout *layout)
{
    size_t origin = column_of(layout, TABLE_ORIGIN);
    return layout->format == FORMAT_DELIMITED && origin + 2 < layout->names.count &&
           column_of(layout, TABLE_TIME) == origin + 1 &&
           column_of(layout, TABLE_HORIZON) == origin + 2;
}

bool forecast_table_open(ForecastTable *table, Records *records, const Zone *zone, Error *error)
{
    const Layout *layout = records->layout;
    *table = (ForecastTable){
        .origin_column = {{.name = TABLE_ORIGIN, .lookup = COLUMN_BY_NAME}, .zone = *zone},
        .time_column = {{.name = TABLE_TIME, .lookup = COLUMN_BY_NAME}, .zone = *zone}};
    bool ok = true;
    for (size_t i = 0; ok && i < column_of(layout, TABLE_ORIGIN); i++)
        ok = key_name_add(&table->key, layout->names.items[i], error);
    return ok && time_reader_open(&table->origin, &table->origin_column, records, error) &&
           time_reader_open(&table->time, &table->time_column, records, error) &&
           records_want(records, &(Column){.name = TABLE_HORIZON, .lookup = COLUMN_BY_NAME},
                        COLUMN_REQUIRED, &table->horizon_slot, error);
}

void forecast_table_close(ForecastTable *table)
{
    column_free(&table->key);
}

/* From the latest origin to the next. A time that was forecast tells best, even if clocks change.
 */
static double steps_to(const OriginTrack *track, double origin)
{
    if (track->nearest.horizon > 0 && origin == track->nearest.time)
        return track->nearest.horizon;
    if (track->furthest.horizon == 0)
        return origin > track->origin;
    return round((origin - track->origin) / (track->furthest.time - track->origin) *
                 track->furthest.horizon);
}

static void start_origin(ForecastTable *table, OriginTrack *track, double origin)
{
    double steps = track->sequence > 0 ? steps_to(track, origin) : NAN;
    if (steps >= 1 && steps < UINT32_MAX)
        *track =
            (OriginTrack){track->sequence, track->position + (uint64_t)steps, .origin = origin};
    else
        *track = (OriginTrack){++table->sequences, .origin = origin};
}

bool forecast_table_place(ForecastTable *table, OriginTrack *track, Place *place, Error *error)
{
    double horizon;
    if (!time_reader_read(&table->origin, NAN, &place->origin, error) ||
        !time_reader_read(&table->time, NAN, &place->time, error) ||
        !fields_number(table->time.fields, table->horizon_slot, &horizon, error))
        return false;
    if (!(horizon >= 0 && horizon <= MAX_HORIZON && horizon == floor(horizon)))
        return FAIL_ROW(error, "column \"" TABLE_HORIZON
                               "\": is no count of steps; leave it as it was written");
    place->horizon = (uint32_t)horizon;
    place->new_origin = track->sequence == 0 || place->origin.seconds != track->origin ||
                        place->horizon <= track->furthest.horizon;
    if (place->new_origin)
        start_origin(table, track, place->origin.seconds);
    track->furthest.time = place->time.seconds;
    track->furthest.horizon = place->horizon;
    if (track->nearest.horizon == 0)
        track->nearest = track->furthest;
    place->sequence = track->sequence;
    place->position = track->position + place->horizon;
    return true;
}

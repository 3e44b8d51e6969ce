#include "format/time_frame.h"

#include "base/memory.h"
#include "clock/civil.h"
#include "format/shared_frames.h"

bool time_frame_needed(const Spec *spec)
{
    return time_column_has_rules(&spec->time);
}

void time_frame_put(Buffer *out, const Spec *spec)
{
    const TimeColumn *time = &spec->time;
    const Zone *zone = &time->zone;
    put_column(out, &time->clock);
    put_u32(out, time->order);
    put_u32(out, time->unit);
    put_text(out, span_of(time->format ? time->format : ""));
    put_text(out, span_of(zone->name ? zone->name : ""));
    put_u32(out, (uint32_t)zone->count);
    for (size_t i = 0; i < zone->count; i++) {
        put_u64(out, (uint64_t)zone->periods[i].start);
        put_u32(out, (uint32_t)zone->periods[i].offset);
        buffer_add(out, zone->periods[i].abbreviation, ABBREVIATION_BYTES);
    }
}

/* An empty one is NULL. */
static bool take_optional_name(Cursor *in, char **name, Error *error)
{
    Span text = take_name(in);
    return text.length == 0 || (*name = copy_text(text, error));
}

static bool take_zone(Cursor *in, Zone *zone, Error *error)
{
    if (!take_optional_name(in, &zone->name, error))
        return false;
    size_t count = take_at_most(in, MAX_ZONE_PERIODS);
    in->failed |= (count > 0) != (zone->name != NULL);
    zone->periods = allocate(count, sizeof *zone->periods, error);
    if (!zone->periods)
        return false;
    zone->count = count;
    for (ZonePeriod *period = zone->periods; period < zone->periods + count; period++) {
        period->start = (int64_t)take_u64(in);
        period->offset = (int32_t)take_u32(in);
        take_bytes(in, period->abbreviation, ABBREVIATION_BYTES);
        in->failed |= period->offset <= -SECONDS_PER_DAY || period->offset >= SECONDS_PER_DAY ||
                      period->abbreviation[ABBREVIATION_BYTES - 1] != '\0' ||
                      (period > zone->periods && period->start <= period[-1].start);
    }
    return true;
}

bool time_frame_take(Cursor *in, Spec *spec, Error *error)
{
    TimeColumn *time = &spec->time;
    in->failed |= !time->column.name;
    if (!take_column(in, &time->clock, error))
        return false;
    time->order = take_at_most(in, ORDER_YMD);
    time->unit = take_at_most(in, EPOCH_NS);
    return take_optional_name(in, &time->format, error) && take_zone(in, &time->zone, error);
}

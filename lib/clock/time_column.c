#include "clock/time_column.h"

#include "base/memory.h"

const char *const date_order_names[] = {"dmy", "mdy", "ymd", NULL};
const char *const epoch_unit_names[] = {"s", "ms", "us", "ns", NULL};

const char *date_order_name(DateOrder order)
{
    return order ? date_order_names[order - 1] : NULL;
}

const char *epoch_unit_name(EpochUnit unit)
{
    return unit ? epoch_unit_names[unit - 1] : NULL;
}

bool time_column_has_rules(const TimeColumn *time)
{
    return time->clock.name || time->order || time->unit || time->format || time->zone.name;
}

bool time_column_copy(TimeColumn *copy, const TimeColumn *time, Error *error)
{
    *copy = (TimeColumn){.order = time->order, .unit = time->unit};
    return column_copy(&copy->column, &time->column, error) &&
           column_copy(&copy->clock, &time->clock, error) &&
           (!time->format || (copy->format = copy_text(span_of(time->format), error))) &&
           zone_copy(&copy->zone, &time->zone, error);
}

void time_column_free(TimeColumn *time)
{
    column_free(&time->column);
    column_free(&time->clock);
    free(time->format);
    zone_free(&time->zone);
    *time = (TimeColumn){0};
}

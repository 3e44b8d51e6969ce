/* Where a text has its times, and the rules for reading them. */
#ifndef ESN_CLOCK_TIME_COLUMN_H
#define ESN_CLOCK_TIME_COLUMN_H

#include "base/names.h"
#include "clock/zone.h"

/* Specs store these numbers. Each list of names ends with NULL, and starts with the value 1. */
typedef enum { ORDER_UNKNOWN, ORDER_DMY, ORDER_MDY, ORDER_YMD } DateOrder;
typedef enum { EPOCH_BY_SIZE, EPOCH_S, EPOCH_MS, EPOCH_US, EPOCH_NS } EpochUnit;
extern const char *const date_order_names[];
extern const char *const epoch_unit_names[];

/* Owns all that it points to. Start from {0}. */
typedef struct {
    Column column; /* without a name, there are no times */
    Column clock;  /* if the time of day has a column of its own */
    DateOrder order;
    EpochUnit unit;
    char *format; /* or NULL */
    Zone zone;
} TimeColumn;

/* NULL where it was not given. */
const char *date_order_name(DateOrder order);
const char *epoch_unit_name(EpochUnit unit);

/* Is there more to it than `column`? */
bool time_column_has_rules(const TimeColumn *time);
/* Free the copy even if this fails. */
bool time_column_copy(TimeColumn *copy, const TimeColumn *time, Error *error);
void time_column_free(TimeColumn *time);

#endif

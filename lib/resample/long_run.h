/* A short cut through long rows that differ from the current one only in their name and value. */
#ifndef ESN_RESAMPLE_LONG_RUN_H
#define ESN_RESAMPLE_LONG_RUN_H

#include "record/records.h"
#include "resample/sample.h"
#include "resample/value_columns.h"

/*
 * Takes up to `room` such rows from those already read in, for as long as the names come in the
 * expected order and the values are plain numbers. Any other row is left for records_next.
 */
size_t long_run_take(Records *records, size_t name_slot, size_t value_slot, ValueColumns *columns,
                     GridSample *samples, size_t room);

#endif

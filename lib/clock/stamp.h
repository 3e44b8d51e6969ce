/* One record's time, and how it was written. */
#ifndef ESN_CLOCK_STAMP_H
#define ESN_CLOCK_STAMP_H

#include "clock/civil.h"
#include "clock/duration.h"
#include "clock/time_column.h"

typedef enum {
    STAMP_MISSING,
    STAMP_EPOCH,
    STAMP_DATE,   /* local, and without a clock */
    STAMP_LOCAL,  /* without an offset */
    STAMP_UTC,    /* with Z, or an offset of zero */
    STAMP_OFFSET, /* with another offset, or a zone's abbreviation */
} StampForm;

typedef struct {
    double seconds; /* since 1970 in UTC; NaN when missing */
    int64_t micros; /* the same, exact and rounded down, within MOST_MICROS */
    int64_t other;  /* the other reading in an hour that the clock repeats; else `micros` */
    int32_t offset; /* seconds east: a STAMP_OFFSET's own, else the zone's, else 0 */
    StampForm form;
    EpochUnit unit; /* of a STAMP_EPOCH; never EPOCH_BY_SIZE */
} Stamp;

/* Does it name an instant by itself, with no zone's help? */
static inline bool stamp_is_absolute(const Stamp *stamp)
{
    return stamp->form == STAMP_EPOCH || stamp->form == STAMP_UTC || stamp->form == STAMP_OFFSET;
}

#endif

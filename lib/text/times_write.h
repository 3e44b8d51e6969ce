/* Times as text. None is quoted or escaped, and only a --time-format can bring blanks or commas. */
#ifndef ESN_TEXT_TIMES_WRITE_H
#define ESN_TEXT_TIMES_WRITE_H

#include "base/buffer.h"
#include "clock/stamp.h"

/* ISO 8601, from microseconds since 1970, with a fraction of a second only where there is one. */
void time_add_date(Buffer *out, int64_t micros);                   /* 2024-01-31 */
void time_add_plain(Buffer *out, int64_t micros);                  /* 2024-01-31T13:45:00 */
void time_add_utc(Buffer *out, int64_t micros);                    /* 2024-01-31T13:45:00Z */
void time_add_offset(Buffer *out, int64_t micros, int32_t offset); /* ...T14:45:00+01:00 */

/* Which of a TimeColumn's cells. Without a clock column, the first holds all. */
typedef enum { TIME_CELL_FIRST, TIME_CELL_CLOCK } TimeCell;

/* The instant `micros` in the manner of `like`, so that a TimeReader for `time` reads it back. */
void time_add_like(Buffer *out, const TimeColumn *time, const Stamp *like, int64_t micros,
                   TimeCell cell);

#endif

/* One sample on its way through the pipeline. What it points to is valid until the next row. */
#ifndef ESN_FORMAT_ROW_H
#define ESN_FORMAT_ROW_H

#include <stdbool.h>
#include <stdint.h>

#include "base/span.h"

/* Streams store these numbers. */
typedef enum {
    ROW_STEPPED,
    ROW_SKIPPED, /* counts toward the horizon, but has no state */
    ROW_FOREIGN, /* has none of our fields, and only passes through */
    ROW_PASSED,  /* its time is not a new step, so it is echoed and moves nothing */
} RowRole;

typedef struct {
    RowRole role;
    uint64_t age; /* rows since its sequence began */
    uint64_t
        line; /* in the text that it came from; 0 for a row made up, to bridge a gap or go on */
    Span key, record;
    const void *features; /* NULL unless stepped */

    /* The rest never leaves the process. */
    void *key_state; /* the receiver's own bytes for this key, zeroed at age 0 */
    double step;     /* seconds since the sequence's last row, if that is known and above 0 */
    double time;     /* in seconds since 1970, or NaN */
    /* For a banded readout. */
    const double *values; /* the inputs as read or fed back, or NaN; NULL if skipped */
    double local_time;    /* seconds on the local clock; NaN if the row has no stamp */
    bool joined_late;     /* the first row of its key here, but not of its sequence */
    /* These only when we step the text ourselves. */
    bool generated;       /* made up after the input's end, and so to be shown */
    bool fed_back;        /* a prediction stood in for some input */
    const double *inputs; /* as they were stepped, in their own units */
    double *next_inputs;  /* where their predicted next values go */
} Row;

static inline bool row_is_in_sequence(const Row *row)
{
    return row->role == ROW_STEPPED || row->role == ROW_SKIPPED;
}

#endif

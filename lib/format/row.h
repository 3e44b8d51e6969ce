/* One sample on its way through the pipeline. What it points to is valid until the next row. */
#ifndef ESN_FORMAT_ROW_H
#define ESN_FORMAT_ROW_H

#include <stdint.h>

#include "base/span.h"

/* Streams store these numbers. */
typedef enum {
    ROW_STEPPED,
    ROW_SKIPPED, /* counts toward the horizon, but has no state */
    ROW_FOREIGN, /* has none of our fields, and only passes through */
} RowRole;

typedef struct {
    RowRole role;
    uint64_t age;  /* rows since its sequence began */
    uint64_t line; /* in the text that it came from; 0 for a row that a closed loop made up */
    Span key, record;
    const void *features; /* NULL unless stepped */

    /* The rest never leaves the process. */
    void *key_state; /* the receiver's own bytes for this key, zeroed at age 0 */
    /* These two only when we step the text ourselves. */
    const double *inputs; /* as they were stepped, in their own units */
    double *next_inputs;  /* where their predicted next values go */
} Row;

#endif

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
    void *key_state;    /* the receiver's own bytes for this key, zeroed at age 0 */
    double *feedback;   /* when stepping text: where the inputs' predicted next values go */
    const void *window; /* when set, the units are still to be computed from it */
} Row;

#endif

/* What takes a memory of each key: naive forecasts, MASE, and scores by horizon or by key. */
#ifndef ESN_SCORE_BREAKDOWN_H
#define ESN_SCORE_BREAKDOWN_H

#include "score/align.h"

typedef enum { BY_HORIZON, BY_KEY, BY_NOTHING } Grouping;
extern const char *const grouping_names[]; /* ends with NULL */

#define ALL_HORIZONS UINT32_MAX

/* The pairs of one output that are scored together. */
typedef struct {
    size_t output;
    uint32_t horizon;
    char *key; /* NULL for all */
    ErrorSums sums;
} Group;

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    const Aligner *aligner;
    Grouping by;
    uint32_t season; /* 0 is none */

    Buffer groups;
    HashIndex group_index; /* by output and horizon, unless they are by key */
    KeyTable *key_table;
    double bytes; /* beyond the table's own */
} Breakdown;

/* Takes the aligner's current pair. */
bool breakdown_add(Breakdown *breakdown, size_t output, Pair pair, bool is_angle, Error *error);
/* Completes the groups and gives them: by key as they were met, else by output and horizon. */
Group *breakdown_finish(Breakdown *breakdown, size_t *count);
void breakdown_free(Breakdown *breakdown);

#endif

/* One prediction column of one key: its predictions wait here until their rows arrive. */
#ifndef ESN_SCORE_TRACK_H
#define ESN_SCORE_TRACK_H

#include "online/history.h"
#include "score/metrics.h"

/* Lives in a key state, all zero at first, and is followed by its History. */
typedef struct {
    double known; /* the last true value */
    double verdict_actual, verdict;
    uint64_t lost_records; /* of the whole text, as of this track's last row */
    bool started, aged, predicting, has_verdict;
} Track;

size_t track_bytes(uint32_t horizon);

/* The age that would continue the sequence. */
uint64_t track_next_age(const Track *track);

/* Takes a row's cells, and gives its true value with the prediction made `horizon` rows before. */
Pair track_push(Track *track, uint32_t horizon, uint64_t age, const Pair *cells);

#endif

#include "score/track.h"

#include <math.h>

typedef struct {
    double predicted, low, high, persisted;
} Waiting;

static HistoryShape shape_of(uint32_t horizon)
{
    return (HistoryShape){(size_t)horizon + 1, sizeof(Waiting)};
}

size_t track_bytes(uint32_t horizon)
{
    return sizeof(Track) + history_bytes(shape_of(horizon));
}

uint64_t track_next_age(const Track *track)
{
    return ((const History *)(track + 1))->next_age;
}

Pair track_push(Track *track, uint32_t horizon, uint64_t age, const Pair *cells)
{
    History *history = (History *)(track + 1);
    Waiting *newest = history_push(history, shape_of(horizon), age);
    if (history->held == 1 || !isnan(cells->actual))
        track->known = cells->actual;
    *newest = (Waiting){cells->predicted, cells->low, cells->high, horizon ? track->known : NAN};
    track->started = true;
    track->predicting = !isnan(cells->predicted);

    const Waiting *due = history_back(history, shape_of(horizon), horizon);
    if (!due)
        return (Pair){cells->actual, NAN, NAN, NAN, NAN, cells->alarm};
    return (Pair){cells->actual, due->predicted, due->low, due->high, due->persisted, cells->alarm};
}

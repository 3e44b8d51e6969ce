/* Horizons in bands, each half again as far as the last: 1, 2, 3, 4-5, 6-8, 9-12 and so on. */
#ifndef ESN_FIT_BANDS_H
#define ESN_FIT_BANDS_H

#include "fit/goal.h"

/* Enough for MAX_HORIZON. */
enum { MAX_BANDS = 32 };

/* `count` of the goal's horizons, from the index `first`. The nearest always has a band to itself.
 */
typedef struct {
    size_t first, count;
    uint32_t nearest, furthest;
} Band;

typedef struct {
    Band at[MAX_BANDS];
    size_t count;
} Bands;

Bands goal_bands(const Goal *goal);
size_t band_of(const Bands *bands, size_t horizon_index);

/* The one horizon, as an index, that a row of this age stands for. The choice follows no season. */
static inline size_t band_pick(const Band *band, uint64_t age)
{
    uint64_t turn = (age + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return band->first + (size_t)(turn * band->count >> 32);
}

#endif

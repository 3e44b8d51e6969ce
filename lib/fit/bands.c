#include "fit/bands.h"

Bands goal_bands(const Goal *goal)
{
    Bands bands = {0};
    for (size_t i = 0; i < goal->horizon_count; i++) {
        uint32_t horizon = goal->horizons[i];
        if (i < 2 || horizon >= 3 * bands.at[bands.count - 1].nearest / 2)
            bands.at[bands.count++] = (Band){.first = i, .nearest = horizon};
        bands.at[bands.count - 1].count++;
        bands.at[bands.count - 1].furthest = horizon;
    }
    return bands;
}

size_t band_of(const Bands *bands, size_t horizon_index)
{
    size_t band = 0;
    while (horizon_index >= bands->at[band].first + bands->at[band].count)
        band++;
    return band;
}

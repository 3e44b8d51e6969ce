#include "score/truths.h"

#include "base/memory.h"

static double value_before(const Truths *truths, const Place *place, uint64_t back)
{
    if (back > place->position)
        return NAN;
    const Truth *truth = &truths->ring[(place->position - back) % truths->count];
    bool seen = truth->sequence == place->sequence && truth->position == place->position - back;
    return seen ? truth->value : NAN;
}

static bool make_room(Truths *truths, size_t least, Error *error)
{
    if (least <= truths->count)
        return true;
    size_t count = max_size(least, truths->count + truths->count / 2);
    Truth *ring = allocate(count, sizeof *ring, error);
    if (!ring)
        return false;
    for (size_t i = 0; i < truths->count; i++)
        if (truths->ring[i].sequence > 0)
            ring[truths->ring[i].position % count] = truths->ring[i];
    free(truths->ring);
    truths->ring = ring;
    truths->count = count;
    return true;
}

bool truths_add(Truths *truths, const Place *place, uint32_t season, double value, bool is_angle,
                Error *error)
{
    if (!make_room(truths, (size_t)place->horizon + season + 1, error))
        return false;
    if (isnan(value) || !isnan(value_before(truths, place, 0)))
        return true;
    double before = season > 0 ? value_before(truths, place, season) : NAN;
    mean_add(&truths->change, fabs(value - (is_angle ? angle_beside(value, before) : before)));
    truths->ring[place->position % truths->count] =
        (Truth){place->sequence, place->position, value};
    return true;
}

double truths_naive(const Truths *truths, const Place *place, uint32_t season)
{
    return value_before(truths, place, round_up(max_size(place->horizon, 1), season));
}

void truths_free(Truths *truths)
{
    free(truths->ring);
}

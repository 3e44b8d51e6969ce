#include "resample/track.h"

#include <math.h>

/* What a column had seen when its checkpoint was saved. */
typedef struct {
    int64_t time;
    double first_tie;
    uint64_t ties;
    bool replaying;
} Earlier;

typedef struct {
    int64_t time, stride;
} LocalClock;

void track_init(Track *track, Span key)
{
    *track = (Track){{NEVER, NEVER, NEVER, NEVER}, .key = key};
}

void track_free(Track *track)
{
    buffer_free(&track->aggregates);
    buffer_free(&track->doubted);
    buffer_free(&track->earlier);
    buffer_free(&track->clocks);
}

bool track_widen(Track *track, size_t column, Error *error)
{
    while (track->aggregates.length <= column * sizeof(Aggregate)) {
        Aggregate fresh;
        aggregate_reset(&fresh);
        buffer_add(&track->aggregates, &fresh, sizeof fresh);
        if (!buffer_check(&track->aggregates, error))
            return false;
    }
    return true;
}

bool track_resume(Track *track, Error *error)
{
    const Aggregate *aggregates = (const Aggregate *)track->aggregates.data;
    for (size_t i = 0; i < track->aggregates.length / sizeof(Aggregate); i++) {
        Earlier earlier = {aggregates[i].time, aggregates[i].first_tie, .ties = aggregates[i].ties};
        buffer_add(&track->earlier, &earlier, sizeof earlier);
    }
    track->doubted_earlier = track->doubted.length / sizeof(GridSample);
    return buffer_check(&track->earlier, error);
}

static bool same_value(double one, double other)
{
    return one == other || (isnan(one) && isnan(other));
}

/* At the very time where the last run ended, only the values can tell a replay from a sequel. */
bool track_has_counted(Track *track, const GridSample *sample)
{
    if (sample->column >= track->earlier.length / sizeof(Earlier))
        return false;
    Earlier *earlier = (Earlier *)track->earlier.data + sample->column;
    if (sample->time != earlier->time)
        return sample->time < earlier->time;
    earlier->replaying =
        earlier->ties > 0 && (earlier->replaying || same_value(sample->value, earlier->first_tie));
    earlier->ties = earlier->replaying ? earlier->ties - 1 : 0;
    return earlier->replaying;
}

bool track_has_doubted(const Track *track, const GridSample *sample)
{
    const GridSample *doubted = (const GridSample *)track->doubted.data;
    for (size_t i = 0; i < track->doubted_earlier; i++)
        if (doubted[i].column == sample->column && same_value(doubted[i].value, sample->value))
            return true;
    return false;
}

/* The same stamp twice is the next hour only in rows that are too sparse for it to be a tie. */
static int64_t choose_reading(const LocalClock *clock, int64_t early, int64_t late)
{
    int64_t half = (late - early) / 2;
    if (clock->stride < 0 || (clock->stride == 0 && clock->time > late))
        return late > clock->time || (late == clock->time && -clock->stride > half) ? early : late;
    return early < clock->time || (early == clock->time && clock->stride > half) ? late : early;
}

bool track_place_local(Track *track, size_t column, const Stamp *stamp, int64_t *time, Error *error)
{
    for (size_t i = track->clocks.length / sizeof(LocalClock); i <= column; i++) {
        bool resumed = i < track->earlier.length / sizeof(Earlier);
        LocalClock clock = {.time = resumed ? ((Earlier *)track->earlier.data)[i].time : NEVER};
        buffer_add(&track->clocks, &clock, sizeof clock);
    }
    if (!buffer_check(&track->clocks, error))
        return false;
    LocalClock *clock = (LocalClock *)track->clocks.data + column;
    *time = choose_reading(clock, stamp->micros, stamp->other);
    if (clock->time != NEVER && clock->time != *time)
        clock->stride = *time - clock->time;
    clock->time = *time;
    return true;
}

#include "watch/rhythm.h"

#include "watch/norm.h"

#define EXPLAINS 0.8    /* the most that a profile may miss by, as a share of the spread */
#define TAKES_OVER 0.95 /* the same, as a share of the best one's, or of a flat one's */
#define FLAT_POWER 0.05 /* rises and falls below this share of the variance are no shape */

enum { PERIODS_KEPT = 8, FEWEST_VISITS = 48, VISITS_KEPT = 1000, SHAPE_VISITS = 4 };

typedef struct {
    uint16_t first, bins, width; /* its place among all bins, and the ticks in each */
} Period;

static const Period by_clock[] = {{0, 288, 300}, {288, 336, 1800}};
static const Period by_rows[MOST_PROFILES] = {{0, 24, 1},    {24, 48, 1},   {72, 96, 1},
                                              {168, 144, 1}, {312, 168, 1}, {480, 288, 1},
                                              {768, 336, 1}, {1104, 288, 5}};

static unsigned profile_count(bool timed)
{
    return timed ? sizeof by_clock / sizeof *by_clock : MOST_PROFILES;
}

static const Period *periods_of(bool timed)
{
    return timed ? by_clock : by_rows;
}

/* Bins are centred on round times, so that jitter does not scatter rows between two. */
static uint32_t bin_of(const Period *period, uint32_t tick)
{
    return (tick + period->width / 2U) / period->width % period->bins;
}

static void end_visit(Rhythm *rhythm, Profile *profile, const Period *period)
{
    unsigned at = period->first + profile->bin;
    double rows = profile->rows, value = profile->sum / rows;
    if (rhythm->counts[at] > 0) {
        double visits = lesser(++profile->visits, VISITS_KEPT);
        smooth(&profile->miss, profile->missed / rows, visits);
        smooth(&profile->spread, profile->baseline / rows, visits);
        smooth(&profile->from_bin, fabs(value - rhythm->means[at]), visits);
        smooth(&profile->from_level, fabs(value - profile->level), visits);
    }
    if (rhythm->counts[at] < PERIODS_KEPT)
        rhythm->counts[at]++;
    smooth(&profile->level, value, profile->level == 0 ? 1 : period->bins * rhythm->counts[at]);
    double mean = rhythm->means[at];
    smooth(&mean, value, rhythm->counts[at]);
    rhythm->means[at] = (float)bounded(mean, 1e38);
    profile->rows = 0;
    profile->sum = profile->missed = profile->baseline = 0;

    const Profile *best = &rhythm->profiles[rhythm->best];
    if (profile->visits > FEWEST_VISITS &&
        (best->visits <= FEWEST_VISITS ||
         profile->miss * best->spread < TAKES_OVER * best->miss * profile->spread))
        rhythm->best = (uint64_t)(profile - rhythm->profiles);
}

Usual rhythm_expect(Rhythm *rhythm, Moment moment)
{
    enum { WEEK = 604800 }; /* in seconds, and a multiple of every period in rows */
    const Period *periods = periods_of(moment.timed);
    uint32_t tick = (uint32_t)(moment.tick % WEEK + WEEK);
    Usual usual = {NAN, bin_of(periods, tick) != rhythm->profiles->bin};
    for (unsigned i = 0; i < profile_count(moment.timed); i++) {
        Profile *profile = &rhythm->profiles[i];
        uint32_t bin = bin_of(&periods[i], tick);
        if (bin != profile->bin && profile->rows > 0)
            end_visit(rhythm, profile, &periods[i]);
        profile->bin = bin;
    }
    const Profile *best = &rhythm->profiles[rhythm->best];
    unsigned at = periods[rhythm->best].first + best->bin;
    /* A profile also beats the column's mean by merely following a level that wanders. */
    if (best->visits > FEWEST_VISITS && best->miss < EXPLAINS * best->spread &&
        best->from_bin < TAKES_OVER * best->from_level && rhythm->counts[at] > 0)
        usual.value = rhythm->means[at];
    return usual;
}

void rhythm_learn(Rhythm *rhythm, Moment moment, double value, double mean)
{
    for (unsigned i = 0; i < profile_count(moment.timed); i++) {
        Profile *profile = &rhythm->profiles[i];
        profile->rows++;
        profile->sum += value;
        profile->missed +=
            fabs(value - rhythm->means[periods_of(moment.timed)[i].first + profile->bin]);
        profile->baseline += fabs(value - mean);
    }
}

double rhythm_mismatch(Rhythm *rhythm, double usual, double value, double spread)
{
    if (rhythm->usual_level == 0 && rhythm->actual_level == 0) {
        rhythm->usual_level = usual;
        rhythm->actual_level = value;
    }
    smooth(&rhythm->usual_level, usual, SHAPE_VISITS);
    smooth(&rhythm->actual_level, value, SHAPE_VISITS);
    double expected = (usual - rhythm->usual_level) / spread;
    double actual = (value - rhythm->actual_level) / spread;
    smooth(&rhythm->usual_power, expected * expected, SHAPE_VISITS);
    smooth(&rhythm->actual_power, actual * actual, SHAPE_VISITS);
    smooth(&rhythm->agreement, expected * actual, SHAPE_VISITS);
    double power = rhythm->usual_power + rhythm->actual_power;
    return (power - 2 * rhythm->agreement) / (power + FLAT_POWER);
}

bool rhythm_is_sound(const Rhythm *rhythm, bool timed)
{
    bool sound = rhythm->best < profile_count(timed);
    for (unsigned i = 0; i < profile_count(timed); i++)
        sound &= rhythm->profiles[i].bin < periods_of(timed)[i].bins;
    for (unsigned at = 0; at < RHYTHM_BINS; at++)
        sound &= isfinite(rhythm->means[at]) && rhythm->counts[at] <= PERIODS_KEPT;
    return sound;
}

#include "clock/cadence.h"

#include <math.h>

#include "base/memory.h"

#define MICROSECOND 1e-6
/* How far the mean of jittering steps may be moved to make it round. */
#define ROUNDING_SHARE 0.02

void cadence_add(Cadence *cadence, double seconds)
{
    if (!(seconds >= MICROSECOND && isfinite(seconds)))
        return;
    int octave;
    double fraction = 2 * frexp(seconds / MICROSECOND, &octave) - 1;
    size_t index = (size_t)((octave - 1 + fraction) * CADENCE_BINS_PER_OCTAVE);
    CadenceBin *bin = &cadence->bins[min_size(index, COUNT_OF(cadence->bins) - 1)];
    bin->least = bin->count > 0 && bin->least < seconds ? bin->least : seconds;
    bin->most = bin->most > seconds ? bin->most : seconds;
    bin->sum += seconds;
    bin->count++;
    cadence->count++;
}

static double rounded(double seconds)
{
    static const double units[] = {86400, 3600, 60, 1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double whole = round(seconds / units[i]) * units[i];
        if (fabs(whole - seconds) <= ROUNDING_SHARE * seconds)
            return whole;
    }
    return seconds;
}

UsualStep cadence_usual(const Cadence *cadence)
{
    UsualStep usual = {0};
    if (cadence->count == 0)
        return usual;
    const CadenceBin *bin = cadence->bins;
    for (uint64_t below = bin->count; 2 * below < cadence->count; below += bin->count)
        bin++;
    double median = bin->sum / (double)bin->count;

    CadenceBin alike = {.least = INFINITY};
    for (bin = cadence->bins; bin < cadence->bins + COUNT_OF(cadence->bins); bin++) {
        double mean = bin->count > 0 ? bin->sum / (double)bin->count : 0;
        if (steps_alike(mean, median))
            alike = (CadenceBin){alike.count + bin->count, alike.sum + bin->sum,
                                 fmin(alike.least, bin->least), fmax(alike.most, bin->most)};
        else
            *(mean < median ? &usual.shorter : &usual.longer) += bin->count;
    }
    double mean = alike.sum / (double)alike.count;
    double seconds = alike.most - alike.least < MICROSECOND ? mean : rounded(mean);
    usual.seconds = round(seconds * 1e6) / 1e6;
    return usual;
}

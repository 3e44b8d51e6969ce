#include "fit/solve_by_band.h"

#include "base/memory.h"
#include "fit/solve.h"

/* Which of all the outputs this one of a band's is. */
static size_t output_of(const Goal *goal, const Band *band, size_t own)
{
    return own / band->count * goal->horizon_count + band->first + own % band->count;
}

static void swap(double *a, double *b)
{
    double held = *a;
    *a = *b;
    *b = held;
}

static void swap_outputs(Sums *sums, size_t a, size_t b)
{
    swap(&sums->origins[sums->slot_count + a], &sums->origins[sums->slot_count + b]);
    for (Fold *fold = sums->folds; fold < sums->folds + sums->fold_count; fold++) {
        OutputSums held = fold->outputs[a];
        fold->outputs[a] = fold->outputs[b];
        fold->outputs[b] = held;
        for (size_t slot = 0; slot < sums->slot_count; slot++)
            swap(fold_cross_at(fold, a, slot), fold_cross_at(fold, b, slot));
    }
}

/* The band's outputs go to the front for a while, so that its sums need no copy. */
static bool solve_band(Sums *sums, const Band *band, Penalty penalty, SearchLead *lead,
                       Readout *part, Error *error)
{
    Goal goal = *sums->goal;
    goal.horizons += band->first;
    goal.horizon_count = band->count;
    size_t count = goal_output_count(&goal);
    for (size_t i = 0; i < count; i++)
        swap_outputs(sums, i, output_of(sums->goal, band, i));
    Sums front = *sums;
    front.goal = &goal;
    front.output_count = count;
    for (size_t i = 0; i < front.fold_count; i++)
        fold_set_output_count(&front.folds[i], count);
    bool ok = solve_following(&front, penalty, lead, part, NULL, error);
    for (size_t i = count; i-- > 0;)
        swap_outputs(sums, i, output_of(sums->goal, band, i));
    return ok;
}

static bool start_from(const Sums *sums, const Readout *nearest, Readout *readout, Error *error)
{
    if (!goal_copy(&readout->goal, sums->goal, error) ||
        !readout_allocate(readout, sums->spec, error))
        return false;
    readout->rows = nearest->rows;
    readout->penalty = nearest->penalty;
    size_t bytes = readout->feature_count * sizeof(double);
    memcpy(readout->feature_means, nearest->feature_means, bytes);
    memcpy(readout->feature_variances, nearest->feature_variances, bytes);
    return true;
}

static void take_part(Readout *readout, const Band *band, const Readout *part)
{
    size_t features = readout->feature_count;
    for (size_t own = 0; own < part->output_count; own++) {
        size_t output = output_of(&readout->goal, band, own);
        readout->intercepts[output] = part->intercepts[own];
        readout->errors[output] = part->errors[own];
        memcpy(readout->weights + output * features, part->weights + own * features,
               features * sizeof(double));
    }
    readout->by_band.at[readout->by_band.count++] = part->penalty;
}

bool solve_by_band(Sums *sums, const BandPenalties *penalties, Readout *readout,
                   const Reporter *reporter, Error *error)
{
    Bands bands = goal_bands(sums->goal);
    if (penalties->count > 1 && penalties->count != bands.count)
        return FAIL_USAGE(
            error,
            "--penalty has %zu pairs, but these horizons take %zu; give that many, or one for all",
            penalties->count, bands.count);
    if (penalties->count == 1 || bands.count == 1)
        return solve_readout(sums, penalties->at[0], readout, reporter, error);
    SearchLead lead = {0};
    bool ok = sums_settle(sums, error);
    for (size_t i = 0; ok && i < bands.count; i++) {
        report_progress(reporter, "bands of horizons solved", (double)i, (double)bands.count);
        Readout part = {0};
        ok = solve_band(sums, &bands.at[i], penalties->at[i], &lead, &part, error) &&
             (i > 0 || start_from(sums, &part, readout, error));
        if (ok)
            take_part(readout, &bands.at[i], &part);
        readout_free(&part);
    }
    return ok;
}

#include "outlook/band_sums.h"

#include <math.h>

#include "base/memory.h"
#include "fit/solve.h"

enum {
    FIRST_FIT_ROWS = 128,
    FIRM_DECADES = 1, /* of penalty below the features' squares, while rows are few */
    USUAL_DECADES = 2,
    ROWS_PER_FEATURE = 4, /* that are not few */
    MOST_BAND_SUMS = 1024,
};

/* A jump after a flat stretch can be any number of units. */
#define LARGEST_WANTED 50
/* Smaller misses than this share of the median earn no more weight. */
#define SMALLEST_MISS 0.7
/* Weights favour rows that the provisional fit suits; stretching its misses undoes that pull. */
#define OVERSHOOT 1.5
/* Of the running median. */
#define MEDIAN_STEP 1.02
/* What a record keeps when its fit is renewed. */
#define RECORD_FADING 0.25

size_t band_sum_count(const Goal *goal)
{
    return goal->target_count * goal_bands(goal).count;
}

double band_sums_bytes(const Spec *spec, const Goal *goal, Folding folding, unsigned threads)
{
    Blocks blocks = outlook_blocks(spec, goal);
    const Goal one = {.target_count = 1, .horizon_count = 1};
    return (double)band_sum_count(goal) * sums_held_bytes(spec, &blocks, &one, folding) +
           sums_solving_bytes(spec, &blocks, &one, folding, threads) +
           outlook_memory_bytes(spec, goal);
}

bool band_goal(Goal *own, const Goal *goal, size_t band, Error *error)
{
    Bands bands = goal_bands(goal);
    *own = (Goal){.banded = true};
    if (!goal_allocate(own, 1, 1, error))
        return false;
    own->horizons[0] = bands.at[band % bands.count].nearest;
    own->targets[0].input = NOT_AN_INPUT;
    return column_copy(&own->targets[0].column, &goal->targets[band / bands.count].column, error);
}

bool band_sums_open(BandSums *sums, const Spec *spec, const Goal *goal, Folding folding,
                    unsigned threads, Error *error)
{
    size_t count = band_sum_count(goal);
    *sums = (BandSums){spec, goal, .blocks = outlook_blocks(spec, goal)};
    if (count > MOST_BAND_SUMS)
        return FAIL_USAGE(
            error, "the targets and horizons make %zu bands, of at most %d; fit some targets apart",
            count, MOST_BAND_SUMS);
    if (!(sums->pool = pool_open(threads, error)) ||
        !(sums->bands = allocate(count, sizeof *sums->bands, error)) ||
        !(sums->weighted = allocate_vectors(sums->blocks.features, sizeof(double), error)))
        return false;
    while (sums->count < count) {
        BandSum *band = &sums->bands[sums->count++];
        band->renew_at = FIRST_FIT_ROWS;
        if (!band_goal(&band->goal, goal, sums->count - 1, error) ||
            !(band->sums =
                  sums_open_on(spec, &sums->blocks, &band->goal, folding, sums->pool, error)))
            return false;
    }
    return true;
}

void band_sums_close(BandSums *sums)
{
    for (size_t i = 0; i < sums->count; i++) {
        sums_close(sums->bands[i].sums);
        readout_free(&sums->bands[i].provisional);
        goal_free(&sums->bands[i].goal);
    }
    pool_close(sums->pool);
    free(sums->bands);
    free(sums->weighted);
    *sums = (BandSums){0};
}

uint64_t band_sums_rows(const BandSums *sums)
{
    uint64_t most = 0;
    for (size_t i = 0; i < sums->count; i++)
        most = sums->bands[i].sums->rows > most ? sums->bands[i].sums->rows : most;
    return most;
}

void band_record_add(BandRecord *sum, const BandRecord *more, double share)
{
    sum->rows += share * more->rows;
    sum->absolute += share * more->absolute;
    sum->naive_absolute += share * more->naive_absolute;
    sum->persistence_absolute += share * more->persistence_absolute;
    sum->in_units += share * more->in_units;
    sum->squares += share * more->squares;
    sum->persistence_squares += share * more->persistence_squares;
}

/* The random features start a decade firmer than the linear ones. */
static void start_decades(const Sums *sums, int *decades)
{
    int linear =
        sums->rows < ROWS_PER_FEATURE * sums->blocks.features ? FIRM_DECADES : USUAL_DECADES;
    for (size_t i = 0; i < GROUP_COUNT; i++)
        decades[i] = i == GROUP_TAPS ? linear : linear - 1;
}

static bool renew(BandSum *band, Error *error)
{
    int decades[GROUP_COUNT];
    start_decades(band->sums, decades);
    BandRecord faded = {0};
    band_record_add(&faded, &band->record, RECORD_FADING);
    band->record = faded;
    band->renew_at = band->sums->rows + band->sums->rows / 2;
    readout_free(&band->provisional);
    return solve_around(band->sums, (Penalty){.mode = PENALTY_SEARCH}, decades, false,
                        &band->provisional, error);
}

/* A target that is no input has no unit of its own to be large in. */
static double bounded(const BandExample *example, double units)
{
    return example->origin->series ? clipped(units, LARGEST_WANTED) : units;
}

double band_wanted(const BandExample *example)
{
    return bounded(example, example->wanted);
}

static void keep_record(BandSum *band, const BandExample *example, double predicted)
{
    double wanted = band_wanted(example), miss = fabs(wanted - predicted);
    double weight = example->origin->weight, unit = example->origin->unit;
    double whole = (example->wanted - predicted) * unit,
           change = (example->wanted - example->last) * unit;
    BandRecord row = {1,
                      weight * miss,
                      weight * fabs(wanted - bounded(example, example->naive)),
                      weight * fabs(wanted - bounded(example, example->last)),
                      miss,
                      whole * whole,
                      change * change};
    band_record_add(&band->record, &row, 1);
}

/* Makes a squared miss count as an absolute one. A miss like the anchor's weighs 1. */
static double absolute_weight(BandSum *band, double miss)
{
    if (band->usual_miss == 0)
        band->usual_miss = miss;
    else
        band->usual_miss = miss > band->usual_miss ? band->usual_miss * MEDIAN_STEP
                                                   : band->usual_miss / MEDIAN_STEP;
    /* A target that is often exactly right, as at night, would take the median to nothing. */
    double mean = band->record.rows > 0 ? band->record.absolute / band->record.rows : miss;
    double usual = band->usual_miss = fmax(band->usual_miss, mean / 8);
    return usual > 0 && band->anchor_miss > 0
               ? band->anchor_miss / fmax(miss, SMALLEST_MISS * usual)
               : 1;
}

bool band_sums_add(void *context, const BandExample *example, Error *error)
{
    BandSums *sums = context;
    BandSum *band = &sums->bands[example->band];
    if (band->sums->rows >= band->renew_at && !renew(band, error))
        return false;
    double wanted = band_wanted(example), weight = example->origin->weight, predicted;
    bool absolute_loss = sums->goal->loss == LOSS_ABSOLUTE;
    band->anchor_miss +=
        (weight * fabs(wanted) - band->anchor_miss) / (double)(band->sums->rows + 1);
    weight *= weight;
    if (band->provisional.weights) {
        readout_weigh(&band->provisional, example->features, &predicted);
        keep_record(band, example, predicted);
        if (absolute_loss) {
            weight *= absolute_weight(band, example->origin->weight * fabs(wanted - predicted));
            wanted = predicted + OVERSHOOT * (wanted - predicted);
        }
    }
    moments_add(&band->actual, example->actual);
    step_kernel(cpu_kernel(), sums->spec->recipe.precision)
        ->move(sums->weighted, example->features, sums->blocks.features);
    sums_add_weighted(band->sums, sums->weighted, wanted, weight);
    return true;
}

bool banded_readout_allocate(Readout *readout, const Spec *spec, Error *error)
{
    size_t count = band_sum_count(&readout->goal);
    if (!readout_allocate_on(readout, &(Blocks){0}, spec->recipe.precision, error) ||
        !(readout->bands = allocate(count, sizeof *readout->bands, error)))
        return false;
    readout->band_count = count;
    return true;
}

static void describe_outputs(const BandSums *sums, Readout *readout)
{
    for (size_t i = 0; i < readout->output_count; i++) {
        const BandSum *band = &sums->bands[readout_band_of(readout, i) - readout->bands];
        const BandRecord *record = &band->record;
        const Target *target = &readout->goal.targets[i / readout->goal.horizon_count];
        readout->intercepts[i] = band->actual.mean;
        readout->errors[i] = (OutputErrors){
            moments_deviation(&band->actual), NAN, sqrt(record->squares / record->rows), NAN,
            target->input == NOT_AN_INPUT ? NAN : sqrt(record->persistence_squares / record->rows)};
    }
}

bool band_sums_solve(BandSums *sums, const BandPenalties *penalties, Readout *readout,
                     const Reporter *reporter, Error *error)
{
    if (!goal_copy(&readout->goal, sums->goal, error) ||
        !banded_readout_allocate(readout, sums->spec, error))
        return false;
    if (penalties->count > 1)
        return FAIL_USAGE(error, "a banded readout takes one pair of penalties; give one, or none");
    Penalty penalty = penalties->at[0];
    penalty.on[GROUP_MIXERS] = penalty.on[GROUP_UNITS];

    int decades[GROUP_COUNT];
    start_decades(sums->bands[0].sums, decades);
    for (size_t i = 0; i < sums->count; i++) {
        report_progress(reporter, "solving the bands", (double)i, (double)sums->count);
        if (!solve_around(sums->bands[i].sums, penalty, decades, true, &readout->bands[i], error))
            return false;
        readout->bands[i].record = sums->bands[i].record;
    }
    readout->rows = band_sums_rows(sums);
    readout->penalty = readout->bands[0].penalty;
    describe_outputs(sums, readout);
    return true;
}

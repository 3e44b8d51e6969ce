#include "info/importance.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "cli/printable.h"
#include "cli/summary.h"
#include "fit/angle_targets.h"
#include "info/probe.h"
#include "num/elementary.h"
#include "outlook/outlook.h"
#include "reservoir/reservoir.h"

enum {
    SAMPLES = 256,
    ROWS_PER_SAMPLE = 17, /* a prime, so that samples fall at every phase of a season */
    WARMING_PERIODS = 8,
    MATCHING_ROUNDS = 2,
    LONGEST_WASHOUT = 10000,
};

/* The golden section: a season or a clock that is off by this share lines up with nothing. */
#define ASTRAY 0.618034
/* A feature whose variance is far below this is as good as constant. */
#define FAINT 0.01
#define SECONDS_IN_YEAR 31556952

typedef enum { FACTOR_INPUT, FACTOR_SEASON, FACTOR_CALENDAR } FactorKind;

typedef struct {
    FactorKind kind;
    size_t index;
    double effect;
} Factor;

/* One run of the model. Start from {0}. */
typedef struct {
    const Spec *spec;
    const Readout *readout;
    Probe *probes;
    double first_time;
    InputStage stage;
    Reservoir *reservoir;
    Outlook outlook;
    void *state;
    double *outlook_state, *values, *predictions;
} Run;

static bool run_open(Run *run, const AnyFile *file, const double *strengths, Error *error)
{
    const Spec *spec = run->spec = &file->spec;
    const Readout *readout = run->readout = &file->readout;
    const Goal *goal = &readout->goal;
    if (!(run->probes = allocate(spec->input_count, sizeof(Probe), error)))
        return false;
    Random random;
    random_start(&random, 1, "importance");
    for (size_t i = 0; i < spec->input_count; i++)
        run->probes[i] = probe_draw(spec, readout, i, strengths, &random);
    return input_stage_open(&run->stage, spec, 0, 0, error) &&
           (run->reservoir = reservoir_open(spec, error)) &&
           (run->state = allocate_vectors(reservoir_state_bytes(spec), 1, error)) &&
           (run->values = allocate(spec->input_count, sizeof(double), error)) &&
           (run->predictions = allocate(readout->output_count, sizeof(double), error)) &&
           (!goal->banded || (outlook_open(&run->outlook, spec, goal, error) &&
                              (run->outlook_state = allocate(outlook_state_size(spec, goal),
                                                             sizeof(double), error))));
}

static void run_close(Run *run)
{
    input_stage_close(&run->stage);
    reservoir_close(run->reservoir);
    outlook_close(&run->outlook);
    free(run->probes);
    free(run->state);
    free(run->outlook_state);
    free(run->values);
    free(run->predictions);
}

static const double *values_at(Run *run, uint64_t row)
{
    for (size_t i = 0; i < run->spec->input_count; i++)
        run->values[i] = probe_value(&run->probes[i], row);
    return run->values;
}

static bool run_step(Run *run, uint64_t row, Error *error)
{
    const double *values = values_at(run, row);
    if (run->outlook_state)
        outlook_step(&run->outlook, run->outlook_state, values,
                     run->first_time + (double)row * run->spec->every);
    return reservoir_step(run->reservoir, run->state,
                          input_stage_hold(&run->stage, run->stage.own, values)) ||
           reservoir_diverged(run->spec, error);
}

static void look_ahead_from(Run *run, uint64_t row)
{
    size_t reach = spec_has_known_inputs(run->spec) ? goal_reach(&run->readout->goal) : 0;
    for (size_t ahead = 1; ahead <= reach; ahead++)
        outlook_set_ahead(&run->outlook, run->outlook_state, ahead, values_at(run, row + ahead));
}

static void run_predict(Run *run, uint64_t row)
{
    const Readout *readout = run->readout;
    const Goal *goal = &readout->goal;
    Outlook *outlook = &run->outlook;
    if (!goal->banded) {
        readout_predict(readout, run->state, run->predictions);
        return;
    }
    look_ahead_from(run, row);
    for (size_t target = 0; target < goal->target_count; target++) {
        outlook_begin(outlook, run->outlook_state, target, run->state);
        for (size_t i = 0; i < goal->horizon_count; i++)
            run->predictions[target * goal->horizon_count + i] =
                outlook_predict(outlook, readout, target, i);
    }
}

/* An input takes another course; a season gets a wrong length; the clock is set wrong. */
static void disturb(Run *run, const Factor *factor)
{
    if (factor->kind == FACTOR_INPUT) {
        probe_divert(&run->probes[factor->index]);
    } else if (factor->kind == FACTOR_SEASON) {
        size_t *period = &run->outlook.plan.periods[factor->index];
        *period = max_size((size_t)(ASTRAY * (double)*period), 1);
    } else {
        run->first_time = ASTRAY * SECONDS_IN_YEAR;
    }
}

/* The mean square over the outputs, in their targets' deviations. */
static double square_apart(const Run *usual, const Run *changed)
{
    const Readout *readout = usual->readout;
    const Goal *goal = &readout->goal;
    double sum = 0;
    for (size_t i = 0; i < readout->output_count; i++) {
        const Target *target = &goal->targets[goal->classify ? 0 : i / goal->horizon_count];
        double deviation = readout->errors[i].deviation;
        double apart = target_miss(target, usual->predictions[i], changed->predictions[i]);
        sum += deviation > 0 ? (apart / deviation) * (apart / deviation) : 0;
    }
    return sum / (double)readout->output_count;
}

static uint64_t warming_rows(const AnyFile *file)
{
    size_t longest = spec_longest_season(&file->spec);
    return min_size(file->spec.washout, LONGEST_WASHOUT) + WARMING_PERIODS * longest;
}

/* The outlook's features in each target's furthest band. */
static void add_features(Run *run, uint64_t row, Moments *moments)
{
    Outlook *outlook = &run->outlook;
    const Block *block = &outlook->blocks.at[BLOCK_OUTLOOK];
    const Band *band = &outlook->bands.at[outlook->bands.count - 1];
    look_ahead_from(run, row);
    for (size_t target = 0; target < outlook->goal->target_count; target++) {
        outlook_begin(outlook, run->outlook_state, target, run->state);
        const void *features = outlook_features(outlook, band, band_pick(band, row));
        for (size_t i = 0; i < block->size.width; i++)
            moments_add(moments++,
                        element_get(run->spec->recipe.precision, features, block->first + i));
    }
}

/* How far those features' variances are from what training met, with seasons of these strengths. */
static bool measure_unlikeness(const AnyFile *file, const double *strengths, double *unlikeness,
                               Error *error)
{
    const Readout *readout = &file->readout;
    const Block *block = &readout->bands->blocks.at[BLOCK_OUTLOOK];
    size_t width = block->size.width, count = readout->goal.target_count * width;
    Run run = {0};
    Moments *moments = allocate(count, sizeof *moments, error);
    bool ok = moments && run_open(&run, file, strengths, error);
    for (uint64_t row = 0, first = warming_rows(file); ok && moments->count < SAMPLES; row++)
        if ((ok = run_step(&run, row, error)) && row >= first && row % ROWS_PER_SAMPLE == 0)
            add_features(&run, row, moments);
    *unlikeness = 0;
    for (size_t i = 0; ok && i < count; i++) {
        const Readout *band = &readout->bands[(i / width + 1) * run.outlook.bands.count - 1];
        double trained = fabs(band->feature_variances[block->first + i % width]);
        *unlikeness +=
            fabs(portable_log((moments[i].squares / SAMPLES + FAINT) / (trained + FAINT)));
    }
    run_close(&run);
    free(moments);
    return ok;
}

/* A key follows whichever season its rows have, so the probes must have those that training had. */
static bool match_seasons(const AnyFile *file, double *strengths, Error *error)
{
    static const double choices[] = {0, 0.25, 1, 4, 16};
    size_t seasons = file->readout.bands ? file->spec.outlook.season_count : 0;
    for (size_t turn = 0; turn < MATCHING_ROUNDS * seasons; turn++) {
        double *strength = &strengths[turn % seasons], best = 0, least = INFINITY, unlikeness;
        for (size_t i = 0; i < COUNT_OF(choices); i++) {
            *strength = choices[i];
            if (!measure_unlikeness(file, strengths, &unlikeness, error))
                return false;
            best = unlikeness < least ? choices[i] : best;
            least = fmin(least, unlikeness);
        }
        *strength = best;
    }
    return true;
}

static bool measure(const AnyFile *file, const double *strengths, Factor *factor, Error *error)
{
    Run usual = {0}, changed = {0};
    bool ok =
        run_open(&usual, file, strengths, error) && run_open(&changed, file, strengths, error);
    if (ok)
        disturb(&changed, factor);
    double squares = 0;
    for (uint64_t row = 0, samples = 0, next = warming_rows(file); ok && samples < SAMPLES; row++) {
        ok = run_step(&usual, row, error) && run_step(&changed, row, error);
        if (!ok || row < next)
            continue;
        run_predict(&usual, row);
        run_predict(&changed, row);
        squares += square_apart(&usual, &changed);
        samples++;
        next += ROWS_PER_SAMPLE;
    }
    /* Two uncorrelated courses differ by twice the variance of either. */
    factor->effect = sqrt(squares / (2 * SAMPLES));
    run_close(&usual);
    run_close(&changed);
    return ok && (isfinite(factor->effect) ||
                  FAIL(error, "the predictions overflowed; try the spec with esn-check"));
}

static size_t list_factors(const AnyFile *file, Factor *factors)
{
    const Spec *spec = &file->spec;
    bool banded = file->readout.goal.banded;
    size_t count = 0;
    for (size_t i = 0; i < spec->input_count; i++)
        factors[count++] = (Factor){FACTOR_INPUT, .index = i};
    for (size_t i = 0; banded && i < spec->outlook.season_count; i++)
        factors[count++] = (Factor){FACTOR_SEASON, .index = i};
    if (banded && spec->every > 0)
        factors[count++] = (Factor){.kind = FACTOR_CALENDAR};
    return count;
}

static int compare_factors(const void *first, const void *second)
{
    const Factor *a = first, *b = second;
    if (a->effect != b->effect)
        return a->effect > b->effect ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)a->index - (int)b->index;
}

static void add_factor(Summary *summary, const Spec *spec, const Factor *factor)
{
    static const char *const kinds[] = {"input", "season", "calendar"};
    char season[48];
    const char *name = kinds[factor->kind];
    if (factor->kind == FACTOR_INPUT)
        name = spec->inputs[factor->index].column.name;
    if (factor->kind == FACTOR_SEASON) {
        (void)snprintf(season, sizeof season, "season of %u rows",
                       spec->outlook.periods[factor->index]);
        name = season;
    }
    if (!summary->json) {
        buffer_printf(summary->out, "%7.3f  ", factor->effect);
        printable_add(summary->out, span_of(name));
        buffer_add_char(summary->out, '\n');
        return;
    }
    summary_item(summary, NULL);
    summary_text(summary, "kind", NULL, kinds[factor->kind]);
    summary_text(summary, "name", NULL, name);
    summary_number(summary, "effect", NULL, factor->effect);
}

bool describe_importance(Buffer *out, const AnyFile *file, bool json, Error *error)
{
    if (file->kind != FILE_READOUT)
        return FAIL(error, "a %s file predicts nothing; give --importance a readout",
                    file_kind_name(file->kind));
    if (!readout_check_measured(&file->readout, "--importance", error))
        return false;
    Factor *factors = allocate(file->spec.input_count + MAX_SEASONS + 1, sizeof *factors, error);
    size_t count = factors ? list_factors(file, factors) : 0;
    double strengths[MAX_SEASONS] = {0};
    bool ok = factors && match_seasons(file, strengths, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = measure(file, strengths, &factors[i], error);
    if (ok) {
        qsort(factors, count, sizeof *factors, compare_factors);
        Summary summary = {out, .json = json};
        summary_list_begin(&summary, "importance");
        for (size_t i = 0; i < count; i++)
            add_factor(&summary, &file->spec, &factors[i]);
        summary_list_end(&summary);
        if (json)
            summary_end(&summary);
    }
    free(factors);
    return ok;
}

#include "tune/banded_trial.h"

#include <math.h>

#include "flow/trainer.h"
#include "num/elementary.h"
#include "reservoir/input_clock.h"
#include "tune/trial.h"

enum { MOST_ROWS = 30000 };

/* The rest of the rows are held out. */
#define TAUGHT_SHARE 0.6

/* Stands between the stepper and the trainer, and lets only a sample through. */
typedef struct {
    Trainer trainer;
    RowSink inner;
    double key_share;
    uint64_t first_key, rows, taught_rows;
} Gate;

bool spec_take_outlook(Spec *spec, const OutlookSettings *outlook, Error *error)
{
    spec->outlook = *outlook;
    return spec_settle_seasons(spec, error);
}

static bool begin(void *context, const Segment *segment, Error *error)
{
    Gate *gate = context;
    return gate->inner.begin(gate->inner.context, segment, error);
}

/*
 * A provisional fit has penalties that nobody chose, and would flatter some designs. So a finished
 * fit takes its place for good, and the records start again.
 */
static bool hold_out_rest(BandSums *sums, Error *error)
{
    Readout fit = {0};
    bool ok = band_sums_solve(sums, &(BandPenalties){0}, &fit, NULL, error);
    for (size_t i = 0; ok && i < sums->count; i++) {
        BandSum *band = &sums->bands[i];
        Readout provisional = band->provisional;
        band->provisional = fit.bands[i];
        fit.bands[i] = provisional;
        band->renew_at = UINT64_MAX;
        band->record = (BandRecord){0};
    }
    readout_free(&fit);
    return ok;
}

/* Keys are taken whole, since a profile needs its past. */
static bool take_row(void *context, const Row *row, Error *error)
{
    Gate *gate = context;
    if (!row_is_in_sequence(row))
        return true;
    uint64_t key = key_hash(row->key);
    if (gate->rows == 0)
        gate->first_key = key;
    if (key != gate->first_key && (double)key * 0x1p-64 > gate->key_share)
        return true;
    if (gate->rows == MOST_ROWS)
        return FAIL(error, "the sample is full");
    BandSums *sums = &gate->trainer.band_sums;
    if (gate->rows++ == gate->taught_rows && !hold_out_rest(sums, error))
        return false;
    return gate->inner.row(gate->inner.context, row, error);
}

static bool read_sample(Gate *gate, const Corpus *corpus, Error *error)
{
    RowSink *sink = &gate->trainer.sink;
    gate->inner = *sink;
    sink->begin = begin;
    sink->row = take_row;
    sink->context = gate;
    return corpus_train(corpus, &gate->trainer, error) || gate->rows == MOST_ROWS;
}

static void score_records(const BandSums *sums, BandedScore *score)
{
    Bands bands = goal_bands(sums->goal);
    double absolute = 0, squared = 0;
    for (size_t i = 0; i < sums->count; i++) {
        const BandRecord *record = &sums->bands[i].record;
        if (record->rows == 0)
            return;
        double share =
            (double)bands.at[i % bands.count].count / (double)goal_output_count(sums->goal);
        absolute += share * log_error_ratio(record->absolute, record->persistence_absolute);
        squared +=
            share * log_error_ratio(sqrt(record->squares), sqrt(record->persistence_squares));
    }
    score->absolute = portable_exp(absolute);
    score->squared = portable_exp(squared);
}

bool banded_trial_run(const BandedSetting *setting, const Design *design, BandedScore *score,
                      Error *error)
{
    const Corpus *corpus = setting->corpus;
    TextOptions quiet = *corpus->options;
    quiet.reporter = NULL;
    Spec inputs = *setting->inputs, spec = {0};
    double rows = 0; /* as many as the fullest input has */
    for (size_t i = 0; i < inputs.input_count; i++)
        rows = fmax(rows, (double)inputs.inputs[i].seen.count);
    Gate gate = {.key_share = MOST_ROWS / rows,
                 .taught_rows = (uint64_t)(TAUGHT_SHARE * fmin(rows, MOST_ROWS))};
    trainer_init(&gate.trainer,
                 &(TrainerOptions){&spec, setting->request, &quiet, corpus->keys, FOLDS_MANY,
                                   setting->threads, .max_memory = setting->max_memory});
    bool ok = spec_take_outlook(&inputs, &design->outlook, error) &&
              candidate_make_spec(&(Candidate){design->recipe, 0}, &inputs, &spec, error) &&
              read_sample(&gate, corpus, error);
    *score = (BandedScore){INFINITY, INFINITY, gate.rows};
    if (ok && gate.trainer.band_sums.count > 0)
        score_records(&gate.trainer.band_sums, score);
    trainer_close(&gate.trainer);
    spec_free(&spec);
    return ok || (error->kind != ERROR_INTERRUPTED && error->kind != ERROR_MEMORY);
}

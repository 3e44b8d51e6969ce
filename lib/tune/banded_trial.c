#include "tune/banded_trial.h"

#include <math.h>

#include "flow/trainer.h"
#include "num/elementary.h"
#include "reservoir/input_clock.h"
#include "tune/trial.h"

enum { MOST_ROWS = 30000 };

/* Stands between the stepper and the trainer, and lets only a sample through. */
typedef struct {
    Trainer trainer;
    RowSink inner;
    double key_share;
    uint64_t first_key, rows;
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
    gate->rows++;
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

/* Where the rival is never wrong, nothing tells designs apart. */
static double log_ratio(double error, double rival)
{
    return rival > 0 ? portable_log(fmax(fmin(error / rival, 1e12), 1e-12)) : 0;
}

/* The bands' records are kept as the rows go by, so nothing need be solved. */
static void score_banded(const BandSums *sums, BandedScore *score)
{
    double absolute = 0, squared = 0;
    for (size_t i = 0; i < sums->count; i++) {
        const BandRecord *record = &sums->bands[i].record;
        if (record->rows == 0)
            return;
        absolute += log_ratio(record->absolute, record->persistence_absolute);
        squared += log_ratio(record->squares, record->persistence_squares) / 2;
    }
    score->absolute = portable_exp(absolute / (double)sums->count);
    score->squared = portable_exp(squared / (double)sums->count);
}

static bool score_plain(Trainer *trainer, BandedScore *score, Error *error)
{
    Readout fit = {0};
    bool ok = trainer_solve(trainer, &(BandPenalties){0}, &fit, error);
    double squared = 0;
    for (size_t i = 0; ok && i < fit.output_count; i++) {
        const OutputErrors *errors = &fit.errors[i];
        squared += log_ratio(errors->held_out,
                             isnan(errors->persistence) ? errors->deviation : errors->persistence);
    }
    if (ok)
        score->squared = portable_exp(squared / (double)fit.output_count);
    readout_free(&fit);
    return ok;
}

bool banded_trial_run(const BandedSetting *setting, const Design *design, BandedScore *score,
                      Error *error)
{
    const Corpus *corpus = setting->corpus;
    TextOptions quiet = *corpus->options;
    quiet.reporter = NULL;
    Spec inputs = *setting->inputs, spec = {0};
    Gate gate = {.key_share = MOST_ROWS / (double)inputs.inputs[0].seen.count};
    trainer_init(&gate.trainer,
                 &(TrainerOptions){&spec, setting->request, &quiet, corpus->keys, FOLDS_MANY,
                                   setting->threads, .max_memory = setting->max_memory});
    bool ok = spec_take_outlook(&inputs, &design->outlook, error) &&
              candidate_make_spec(&(Candidate){design->recipe, 0}, &inputs, &spec, error) &&
              read_sample(&gate, corpus, error);
    *score = (BandedScore){INFINITY, INFINITY, gate.rows};
    if (ok && gate.trainer.band_sums.count > 0)
        score_banded(&gate.trainer.band_sums, score);
    else if (ok)
        ok = score_plain(&gate.trainer, score, error);
    trainer_close(&gate.trainer);
    spec_free(&spec);
    return ok || error->kind != ERROR_INTERRUPTED;
}

/*
 * What a banded readout sees beside the reservoir's features. The rows' seasons, the calendar and
 * the known inputs are looked up at the row that is being forecast, so one set of weights serves a
 * whole band of horizons. The mixers are the paper's random ReLU layer over the most telling of
 * those. Files do not hold their weights, so neither the draw nor the features may ever change.
 */
#ifndef ESN_OUTLOOK_OUTLOOK_H
#define ESN_OUTLOOK_OUTLOOK_H

#include "base/state_layout.h"
#include "fit/bands.h"
#include "fit/readout.h"
#include "outlook/plain_outlook.h"
#include "reservoir/input_stage.h"

enum { BLOCK_OUTLOOK = BLOCK_COUNT, BLOCK_MIXERS };

OutlookPlan outlook_plan(const Spec *spec, const Goal *goal);
/* The features of each band. */
Blocks outlook_blocks(const Spec *spec, const Goal *goal);
/* A key's doubles, all zero at first: an InputState, the shared part, each target's series. */
size_t outlook_state_size(const Spec *spec, const Goal *goal);
double outlook_memory_bytes(const Spec *spec, const Goal *goal);
/* The doubles of an OutlookWork's scratch. */
size_t outlook_scratch_size(const OutlookPlan *plan);

/* Scratch space for one thread. Start from {0}. Once open it must not move. */
typedef struct {
    const Spec *spec;
    const Goal *goal;
    OutlookPlan plan;
    Bands bands;
    Blocks blocks;
    OutlookRules rules;
    OutlookWork work;
    InputStage stage;
    size_t others_at;
    InputUse *uses;
    TargetRule *targets;
    void *mixer_weights;
    Origin origin; /* as outlook_begin left it */
} Outlook;

/* `spec` and `goal`, whose targets are bound, must outlive it. Close it even if this fails. */
bool outlook_open(Outlook *outlook, const Spec *spec, const Goal *goal, Error *error);
void outlook_close(Outlook *outlook);

/* Takes a key's next row. `values` and `local_time` are as in a Row. */
void outlook_step(Outlook *outlook, double *state, const double *values, double local_time);

/*
 * Forecasts from that row go: the known inputs of each row up to the reach, in order (NaN or NULL
 * holds the one before), if there are any; then for each target outlook_begin, and its horizons.
 */
void outlook_set_ahead(Outlook *outlook, const double *state, size_t ahead, const double *values);
void outlook_begin(Outlook *outlook, const double *state, size_t target, const void *features);
/* A band's features for one of the goal's horizons, valid until the next call. */
const void *outlook_features(Outlook *outlook, const Band *band, size_t horizon_index);
/* The forecast itself, from a readout of this goal. */
double outlook_predict(Outlook *outlook, const Readout *readout, size_t target,
                       size_t horizon_index);

/* Between a target's value and what a band weighs its features to. */
double outlook_to_units(const Outlook *outlook, size_t target, double value);
double outlook_from_units(const Outlook *outlook, size_t target, double units);

#endif

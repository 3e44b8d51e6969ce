/* The sink that predicts: a readout's forecast for each row, echoed and fed back. */
#ifndef ESN_FLOW_APPLIER_H
#define ESN_FLOW_APPLIER_H

#include "flow/answer_writer.h"
#include "flow/sink_state.h"
#include "online/closed_loop.h"

/* All that it points to must outlive the applier. */
typedef struct {
    const char *readout_path;
    ForecastOptions forecast;
    bool flag_range, with_age;
    unsigned digits; /* significant ones in predictions; 0 is all */
    LoopMode loop;
    bool generating;
    const KeyOptions *keys;
    size_t further_key_bytes; /* that another sink keeps beside ours */
    double further_bytes;     /* that the tool holds beside us, such as --future */
    uint64_t max_memory;
    const Reporter *reporter;
} ApplierOptions;

typedef struct {
    const double *values; /* a ForecasterRow's `ahead` */
    uint32_t reach;       /* the horizons beyond it lack one, and are not shown */
} KnownAhead;

/* What a reload replaces. */
typedef struct {
    Readout readout;
    ClosedLoop loop;
    LoopDrift drift;
    Forecaster *forecaster;
} Predictor;

typedef struct {
    ApplierOptions options;
    Spec spec;
    Predictor *predictor;
    Column remembered_key; /* the readout's, if none was asked for */
    bool key_remembered;   /* it is in use, and each row keeps a verdict of its own */
    RowSink sink;
    ClosedLoop loop; /* for a stepper; follows reloads */
    SinkState kept;  /* for a checkpoint; follows reloads */
    AnswerWriter writer;
    size_t *target_slots, *input_slots;
    double *actual;
    /* Set after applier_open, for a readout with known inputs. */
    KnownAhead (*known_ahead)(void *context, const Segment *segment, const Row *row);
    void *known_context;
    RateWatch rate;
    bool told_of_cold_start;
    bool bridged; /* any step */
    uint64_t rows, rows_shown, true_values, examples;
    Episodes absurd, missed, rejected; /* predictions, and rows that --adapt would not learn from */
} Applier;

/* Loads the readout. The applier must not move; close it even if this fails. */
bool applier_open(Applier *applier, const ApplierOptions *options, Output *output, Error *error);
void applier_close(Applier *applier);

/* The key that was asked for, or else the readout's. It may have no name. */
const Column *applier_key(const Applier *applier);
/* For rows that we step ourselves. */
StepperOptions applier_stepping(Applier *applier, const TextOptions *text);

/* Sizes each key's state. Frames do this themselves, since only they know if they have keys. */
bool applier_prepare(Applier *applier, bool keyed, Error *error);

void applier_watch_rate(Applier *applier, const Row *row);
/* Says so if the rows came at another rate, or gave nothing to predict or to learn from. */
void applier_report(Applier *applier);

/* Not stdin or a pipe. */
bool can_be_read_again(const char *path);
/* Could the keys' states, as they are, serve the readout of `fresh`? */
bool applier_states_serve(const Applier *applier, const Applier *fresh);
/* Then this exchanges the two readouts. After a failure the old one is still in use. */
bool applier_take_readout(Applier *applier, Applier *fresh, Error *error);

#endif

/* Gathers one fit's sums from any mix of state streams, sums files and, given a spec, text. */
#ifndef ESN_FLOW_TRAINER_H
#define ESN_FLOW_TRAINER_H

#include "clock/cadence.h"
#include "fit/readout.h"
#include "flow/example_maker.h"
#include "flow/frame_source.h"
#include "flow/goal_request.h"
#include "flow/shards.h"
#include "flow/stepper.h"

/* All that it points to must outlive the trainer. */
typedef struct {
    Spec *spec;        /* if it is empty, the first binary input fills it */
    GoalRequest *goal; /* without targets, the first sums file says what to fit */
    const TextOptions *text;
    const KeyOptions *keys;
    Folding folding;
    unsigned threads;
    uint64_t max_memory;
    double noise; /* as esn-run --noise and --seed, for text that we step ourselves */
    uint64_t noise_seed;
} TrainerOptions;

typedef struct {
    TrainerOptions options;
    Goal goal;
    Sums *sums; /* NULL until the spec and the goal are known; a banded goal has the next two */
    BandSums band_sums;
    Outlook outlook;
    ExampleMaker examples;
    uint64_t merged_rows; /* those that came as sums */
    Shards shards;
    Cadence cadence;
    RowSink sink;
    const Segment *segment;
    const char *text_name;
    FrameSource frames;
    Stepper *stepper;
} Trainer;

/* The trainer must not move. */
void trainer_init(Trainer *trainer, const TrainerOptions *options);
void trainer_close(Trainer *trainer);

/* Reads `input` to its end. */
bool trainer_read(Trainer *trainer, Input *input, Error *error);
/* The same for what is known to be text, with a spec given. */
bool trainer_read_text(Trainer *trainer, Input *input, Error *error);

bool trainer_solve(Trainer *trainer, const BandPenalties *penalties, Readout *readout,
                   Error *error);
bool trainer_write_sums(Trainer *trainer, Output *output, Error *error);

/* "2455 rows used, 102 skipped (washout 100, ...)". */
void trainer_add_counts(const Trainer *trainer, Buffer *out);

#endif

/* Text in, states out: applies the spec's rules to each record and steps its key's reservoir. */
#ifndef ESN_FLOW_STEPPER_H
#define ESN_FLOW_STEPPER_H

#include "base/recent_rows.h"
#include "flow/input_reader.h"
#include "flow/input_warnings.h"
#include "flow/key_state.h"
#include "flow/keys.h"
#include "flow/routine_run.h"
#include "flow/sink.h"
#include "flow/time_warnings.h"
#include "online/closed_loop.h"

/* Of recent rows. A service must replay them while its feed waits, and a forecast need not. */
enum { LIVE_RECENT_BYTES = 2 << 20, MOST_RECENT_BYTES = 32 << 20 };

/*
 * For a sink that runs behind the text. It gets rows that have values but no features, and calls
 * stepper_step when it is ready. Both calls get the sink's context, and the key's whole state.
 */
typedef struct {
    bool (*before_record)(void *context, void *entry, Error *error);
    bool (*before_restart)(void *context, void *entry, Error *error);
    size_t lasting_bytes; /* at the end of the sink's, which a restart leaves alone */
    bool may_be_future;   /* the record at hand, so that nothing counts as missing in it */
} Deferral;

/* All that it points to must outlive the stepper. */
typedef struct {
    const Spec *spec;
    const TextOptions *text;
    const Column *key;      /* without a name, there are no keys */
    const TextList *wanted; /* more columns that the sink will look for; may be NULL */
    const ClosedLoop *loop; /* may be NULL */
    double noise;           /* deviation, added to the scaled inputs */
    uint64_t noise_seed;
    bool key_optional;        /* a text without the key has no keys */
    bool defer_windows;       /* leave the window kind's units to the sink, which batches them */
    const Deferral *deferral; /* may be NULL */
} StepperOptions;

typedef struct {
    StepperOptions options;
    const Spec *spec;
    const RowSink *sink;
    InputStage stage;
    Reservoir *reservoir;
    KeyLayout layout;
    size_t key_bytes;
    KeyTable *key_table;
    InputWarnings warnings;
    TimeWarnings times;
    Row blank_row; /* copying it is quicker than clearing one */
    Stamp stamp;   /* the latest that was not missing */
    TextList wanted;
    RoutineRun routine;
    ReaderMemory memory; /* as of the checkpoint, or of the last stepper_note_reading */
    RecentRows recent;   /* to warm up another model; the owner sets its size */

    /* the text at hand */
    InputReader reader;
    KeyReader keys;
    Segment segment;
    size_t text_count;
} Stepper;

Stepper *stepper_open(const StepperOptions *options, const RowSink *sink, Error *error);
void stepper_close(Stepper *stepper);

/* Reads one text. Each but the first starts every key afresh; an empty one does not count. */
bool stepper_run(Stepper *stepper, Input *input, Error *error);
/* In place of stepper_run, for records that the caller reads. `layout` must outlive the stepper. */
bool stepper_begin_fed(Stepper *stepper, const char *name, const Layout *layout, Error *error);
bool stepper_feed(Stepper *stepper, Record record, Error *error);
/* Goes on in the text at hand with the model, the sink and the states of `next`, and closes that.
 */
bool stepper_succeed(Stepper *stepper, Stepper *next, Error *error);
/* Brings `memory` up to date. */
bool stepper_note_reading(Stepper *stepper, Error *error);
uint64_t stepper_washout(const Stepper *stepper);

/* Moves a state by one row's `values`. Leaves the row without features if it is to be skipped. */
bool stepper_step(Stepper *stepper, KeyState state, const double *values, Row *row, Error *error);
/* Makes up one more row for every key from its predicted inputs alone, within the last text's
 * segment. */
bool stepper_generate(Stepper *stepper, Error *error);

/* Says how many values were missing, and so on. */
void stepper_report(Stepper *stepper);

#endif

/* Finds the predictions in a text, and brings each together with the row that it is about. */
#ifndef ESN_SCORE_ALIGN_H
#define ESN_SCORE_ALIGN_H

#include "flow/keys.h"
#include "record/key_reader.h"
#include "score/forecast_table.h"
#include "score/prediction.h"

/* What the user said. Start from {0}. */
typedef struct {
    TextOptions text;
    KeyOptions keys;
    TextList markers;
    uint64_t max_memory;
    Zone zone;            /* of a forecast table's local times; it is only borrowed */
    bool per_row;         /* classes count by the row, even with keys */
    bool one_key;         /* pass over all keys but one, */
    const char *only_key; /* which is this or, if NULL, the first */
} AlignOptions;

/* Where the pairs go. */
typedef struct {
    /* Is this prediction wanted? Asked once for each, with a forecast table's at 0. NULL wants all.
     */
    bool (*wants)(void *context, Span target, uint32_t horizon);
    /*
     * Called for every row, even with no values. With keys, classes come once a sequence instead:
     * from its last row.
     */
    bool (*take)(void *context, size_t output, const Pair *pair, Error *error);
    void *context;
    double memory_bytes;
    /* May be NULL. Where the text begins with no prediction, it lists columns to be taken alone. */
    bool (*opened)(void *context, bool predicted, TextList *alone, Error *error);
    bool takes_future; /* the rows after the last, which were only predicted */
} PairSink;

typedef struct {
    Records records;
    Prediction *outputs; /* in the order met; more may turn up while reading */
    size_t output_count;
    TextList names_met; /* of all predictions, wanted or not */
    char *chosen_key;   /* with `one_key` */
    bool other_keys;    /* were any passed over? */
    bool at_end;        /* the pairs no longer belong to a record */
    bool is_table;      /* of esn-forecast, where an output has every horizon */
    Place place;        /* of the pair at hand, unless `at_end` */

    const AlignOptions *options;
    PairSink sink;
    ForecastTable table;
    KeyReader keys;
    size_t age_slot, key_state_bytes, names_weighed;
    KeyTable *key_table;
    uint64_t sequences, lost_records, unexplained_stops, age_jumps;
    bool failed; /* in a callback, which has no way to say so */
    Error failure;
} Aligner;

/* `options` and `input` must outlive it. Close it even if this fails. */
bool aligner_open(Aligner *aligner, Input *input, const AlignOptions *options, PairSink sink,
                  Error *error);
void aligner_close(Aligner *aligner);

/* Reads to the end, or until the input's hook interrupts. Finding no prediction is an error. */
bool aligner_run(Aligner *aligner, Error *error);

#endif

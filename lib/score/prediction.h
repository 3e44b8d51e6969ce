/* A prediction column of a text, with the columns that go with it. */
#ifndef ESN_SCORE_PREDICTION_H
#define ESN_SCORE_PREDICTION_H

#include "record/records.h"
#include "score/metrics.h"
#include "text/output_names.h"

/* The first prediction that has a value decides. */
typedef enum { PREDICTS_UNKNOWN, PREDICTS_NUMBERS, PREDICTS_CLASSES } PredictionKind;

/* Owns its texts. */
typedef struct {
    char *name, *target;
    uint32_t horizon;
    PredictionKind kind;
    bool target_seen;
    struct {
        size_t actual, predicted, low, high, confidence, alarm;
    } slots;
    TextList labels;     /* the classes, in the order met */
    size_t track_offset; /* where the aligner keeps it in a key state */
    size_t ring_offset;  /* from there */
} Prediction;

/* `name` must be a prediction's. Free it even if this fails. */
bool prediction_open(Prediction *prediction, Records *records, Span name, Error *error);
void prediction_free(Prediction *prediction);

/* The current record's cells, not yet aligned. With --keep-going a bad cell is a missing one. */
bool prediction_read(Prediction *prediction, Records *records, Pair *cells, Error *error);

#endif

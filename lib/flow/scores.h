/* The scores of every prediction in a text. */
#ifndef ESN_FLOW_SCORES_H
#define ESN_FLOW_SCORES_H

#include "flow/pairing.h"

typedef struct {
    const Prediction *prediction;
    ErrorSums sums;
    Confusion *confusion; /* only for classes, and once one has been scored */
} Score;

typedef struct {
    Score *items; /* of the predictions whose target is in the text */
    size_t count;
    bool by_sequence; /* classes were counted once a sequence */
    size_t confusion_count;
    Pairing pairing;
} Scores;

/* It is an error if nothing can be scored. Free it even if this fails. */
bool scores_read(Scores *scores, Input *input, const PairingOptions *options, Error *error);
void scores_free(Scores *scores);

#endif

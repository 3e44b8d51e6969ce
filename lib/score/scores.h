/* The scores of every prediction in a text. */
#ifndef ESN_SCORE_SCORES_H
#define ESN_SCORE_SCORES_H

#include "score/align.h"

typedef struct {
    const Prediction *prediction;
    ErrorSums sums;
    Confusion *confusion; /* only for classes, and once one has been scored */
} OutputScore;

typedef struct {
    OutputScore *items; /* of the predictions whose target is in the text */
    size_t count;
    size_t confusion_count;
    const TextList *angles;
    Aligner aligner;
} Scores;

/* `angles` names targets in degrees. It is an error if nothing can be scored. Free it even if this
 * fails. */
bool scores_read(Scores *scores, Input *input, const AlignOptions *options, const TextList *angles,
                 Error *error);
void scores_free(Scores *scores);

#endif

/* The scores of every prediction in a text. */
#ifndef ESN_SCORE_SCORES_H
#define ESN_SCORE_SCORES_H

#include "score/breakdown.h"

typedef struct {
    TextList angles; /* the targets that are in degrees */
    Grouping by;
    unsigned season; /* 0 is none */
} ScoreOptions;

typedef struct {
    const Prediction *prediction;
    uint32_t horizon; /* or ALL_HORIZONS */
    const char *key;  /* NULL for all */
    ErrorSums sums;
    uint64_t worst_line;
    bool is_angle;
    size_t outputs_known; /* when that was settled: a later one may be the angle that was meant */
    Confusion *confusion; /* only for classes, and once one has been scored */
} OutputScore;

typedef struct {
    OutputScore *items; /* of the predictions whose target is in the text */
    size_t count;
    size_t confusion_count;
    const ScoreOptions *choice;
    TextList targets; /* by output */
    HashIndex targets_alike, angles_alike;
    Aligner aligner;
    Breakdown breakdown;
} Scores;

/* It is an error if nothing can be scored. Free it even if this fails. */
bool scores_read(Scores *scores, Input *input, const AlignOptions *options,
                 const ScoreOptions *choice, Error *error);
/* Do the scores of numbers come from the breakdown? */
bool scores_are_broken_down(const Scores *scores);
void scores_free(Scores *scores);

#endif

/* Scores for people and for programs. */
#ifndef ESN_SCORE_SCORE_REPORT_H
#define ESN_SCORE_SCORE_REPORT_H

#include "score/scores.h"

bool scores_add_tables(Buffer *out, const Scores *scores, Error *error);
void scores_add_json(Buffer *out, const Scores *scores);

#endif

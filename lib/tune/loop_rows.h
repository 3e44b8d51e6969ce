/* A sample as a closed loop meets it: scaled, and with the next value of each fed-back input. */
#ifndef ESN_TUNE_LOOP_ROWS_H
#define ESN_TUNE_LOOP_ROWS_H

#include "tune/sample.h"

/* Rows in a row, up to and with this one. */
typedef struct {
    size_t unbroken; /* of its sequence */
    size_t measured; /* with a true value of each input that is fed back */
} LoopPast;

/* Start from {0}. */
typedef struct {
    const Goal *goal;
    size_t count, channel_count;
    double *channels; /* [row][channel], with what is missing held */
    double *wanted;   /* [row][target]; NaN in a row that is not fitted */
    LoopPast *pasts;
    Range *limits; /* [target], on what is fed back */
} LoopRows;

/* So many rows from `first`, going on from the last to row 0. */
typedef struct {
    size_t first, count;
} Stretch;

/* Is every target a number that is an input, and wanted only one row ahead? */
bool goal_is_all_fed_back(const Goal *goal, const Spec *spec);

/* `spec` gives the scaling. Close them even if this fails. */
bool loop_rows_open(LoopRows *rows, const Spec *spec, const Sample *sample, Limits limits,
                    Error *error);
void loop_rows_close(LoopRows *rows);

#endif

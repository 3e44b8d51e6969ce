/* A closed loop's wiring: which output predicts each input one row ahead. */
#ifndef ESN_ONLINE_CLOSED_LOOP_H
#define ESN_ONLINE_CLOSED_LOOP_H

#include "fit/readout.h"

typedef enum { LOOP_OPEN, LOOP_FILL, LOOP_SIMULATE } LoopMode;

typedef struct {
    LoopMode mode;
    uint64_t washout; /* the first age at which predictions are used as inputs */
    double step;      /* seconds from row to row, or 0 if that is not known */
    size_t input_count;
    size_t *outputs; /* [input]; SIZE_MAX where nothing predicts it */
    Range *sane;     /* [input]; a prediction outside it has diverged */
} ClosedLoop;

/* Refuses a mode that has nothing to feed back and, when generating, any input that is not fed. */
bool closed_loop_open(ClosedLoop *loop, const Spec *spec, const Readout *readout, LoopMode mode,
                      bool generating, Error *error);
void closed_loop_close(ClosedLoop *loop);
void closed_loop_store(const ClosedLoop *loop, const double *predictions, double *next_inputs);

#endif

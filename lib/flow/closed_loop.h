/* The closed loop's wiring: which output predicts each input one row ahead. */
#ifndef ESN_FLOW_CLOSED_LOOP_H
#define ESN_FLOW_CLOSED_LOOP_H

#include "fit/readout.h"
#include "flow/stepper.h"

typedef struct {
    ClosedLoop loop;
    size_t input_count;
    size_t *outputs; /* [input]; SIZE_MAX where nothing predicts it */
    Range *sane;
} Feedback;

/* Refuses a mode that has nothing to feed back and, when generating, any input that is not fed. */
bool feedback_open(Feedback *feedback, const Spec *spec, const Readout *readout, LoopMode mode,
                   bool generating, Error *error);
void feedback_close(Feedback *feedback);

void feedback_store(const Feedback *feedback, const double *predictions, double *next_inputs);

#endif

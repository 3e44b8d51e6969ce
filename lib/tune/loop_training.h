/* From texts to a readout that is fitted to free runs, for esn-fit and esn-tune alike. */
#ifndef ESN_TUNE_LOOP_TRAINING_H
#define ESN_TUNE_LOOP_TRAINING_H

#include "tune/loop_fit.h"
#include "tune/sampler.h"

/*
 * A signal that runs by itself may be chaotic, and then only the start of a run says anything. A
 * driven plant stays on track, and its slow drifts show only in a long run.
 */
static inline unsigned usual_run_length(size_t fed_inputs, const Spec *spec)
{
    return fed_inputs == spec->input_count ? 100 : 1000;
}

/*
 * `trainer` has read nothing. The units of its spec get new weights, which do not depend on their
 * old ones. A count in `settings` that is 0 takes its default.
 */
bool loop_train(Trainer *trainer, const Corpus *corpus, LoopSettings settings, Readout *readout,
                Error *error);

#endif

/* All that esn-apply holds for one readout, and how a new one takes its place between two rows. */
#ifndef ESN_APPLY_MODEL_H
#define ESN_APPLY_MODEL_H

#include "flow/frame_source.h"
#include "forecast/future_feed.h"

typedef struct {
    Applier applier;
    FutureFeed future;
} Model;

/* The caller sets the first group, and the rest start from {0}. It must not move. */
typedef struct {
    const ApplierOptions *options;
    const TextOptions *text;
    const char *future_path; /* may be NULL */
    Output *output;

    Model *model;       /* in use */
    FrameSource frames; /* follows it */
    bool reads_frames;
} LiveModel;

/* Close it even if this fails. */
bool live_model_open(LiveModel *live, Error *error);
void live_model_close(LiveModel *live);

/*
 * Reads the readout and the future again, and says what came of it. `stepper` may be NULL, and
 * `model` may change. A readout that will not do is not `taken`; after a failure nothing can go on.
 */
bool live_model_reload(LiveModel *live, Stepper *stepper, bool *taken, Error *error);

#endif

/* Gives esn-apply, which cannot wait for later rows, each row's known inputs from --future. */
#ifndef ESN_FORECAST_FUTURE_FEED_H
#define ESN_FORECAST_FUTURE_FEED_H

#include "flow/applier.h"
#include "forecast/future.h"

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Applier *applier;
    const char *path; /* may be NULL */
    const TextOptions *text;

    Timeline timeline;
    Future future;
    double *ahead;
    uint64_t whole, partial; /* rows with all their known inputs, and without */
    Error first_lack;
} FutureFeed;

/* Hooks it to the applier. Fails if the readout needs a file and has none. Close it even so. */
bool future_feed_open(FutureFeed *feed, Error *error);
/* Reads the file again. After a failure the old rows are still in use. */
bool future_feed_reload(FutureFeed *feed, Error *error);
/* Says how many rows lacked a value, and fails if all did. */
bool future_feed_conclude(const FutureFeed *feed, Error *error);
void future_feed_close(FutureFeed *feed);

#endif

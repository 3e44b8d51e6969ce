/*
 * Makes a banded readout's examples. An outlook of their own runs a reach behind the stream, so
 * the targets and known inputs that follow its row are at hand. A row teaches one horizon of each
 * band.
 */
#ifndef ESN_ONLINE_BAND_EXAMPLES_H
#define ESN_ONLINE_BAND_EXAMPLES_H

#include "online/pending.h"
#include "outlook/band_sums.h"

typedef struct {
    Outlook *outlook;
    Pending pending;
} BandExamples;

/* A key's bytes, aligned to 8 and all zero at first. */
size_t band_examples_bytes(const Spec *spec, const Goal *goal);
BandExamples band_examples_on(Outlook *outlook);

typedef struct {
    uint64_t age;
    const void *features;  /* NULL for a skipped row */
    const double *targets; /* or NaN */
    const double *values;  /* as in a Row */
    double local_time;
} BandRow;

typedef bool BandExampleSink(void *context, const BandExample *example, Error *error);

/* `taught` is how many examples a usable row made, and -1 for any other. */
bool band_examples_add(const BandExamples *examples, void *key_state, const BandRow *row,
                       BandExampleSink *take, void *context, int *taught, Error *error);

#endif

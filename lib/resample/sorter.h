/* Puts any number of samples in order of time and key, in fixed memory: an external merge sort. */
#ifndef ESN_RESAMPLE_SORTER_H
#define ESN_RESAMPLE_SORTER_H

#include "base/buffer.h"
#include "resample/sample.h"

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    bool (*key_precedes)(void *context, uint32_t one, uint32_t other);
    bool (*take)(void *context, const GridSample *sample, Error *error);
    void *context;

    GridSample *samples, *spare;
    size_t count;
    bool jumbled;  /* these are not in order yet */
    int64_t trend; /* times that rose, less those that fell */
    GridSample last_spilled;
    Buffer runs;
    int fd; /* 0 until something is spilled */
    uint64_t spilled_bytes;
} Sorter;

bool sorter_add(Sorter *sorter, const GridSample *sample, Error *error);
/*
 * Gives every sample to `take`, once. Equal ones come in the order in which they were added, or in
 * the reverse if times mostly fell, as in a file that has the newest first.
 */
bool sorter_drain(Sorter *sorter, Error *error);
void sorter_close(Sorter *sorter);

#endif

/*
 * esn-resample's work. Samples are held back and sorted until the input ends, or until it shows
 * itself to be a feed; from then on each goes straight to its step.
 */
#ifndef ESN_RESAMPLE_RESAMPLER_H
#define ESN_RESAMPLE_RESAMPLER_H

#include "resample/grid.h"
#include "resample/row_writer.h"
#include "resample/sample_reader.h"
#include "resample/sorter.h"

typedef struct {
    SampleOptions reading;
    double every, hold, late, max_gap; /* seconds; negative where not given */
    uint64_t max_memory;
} ResampleOptions;

/* Start from {0}, and keep it in place. It is too large for a stack. */
typedef struct {
    ResampleOptions *options;
    ValueColumns columns;
    Grid grid;
    RowWriter writer;
    SampleReader *reader; /* of the latest text that was not empty */

    KeyTable *tracks;
    Track *latest;
    uint64_t key_cap, key_bytes;
    bool eviction_failed;
    Error eviction_error;

    bool live, from_pipe;
    Sorter sorter;
    Buffer numbered; /* a Track * for each of the sorter's keys */
    double first_heard, alarm;
    uint64_t recent_values;

    /* What a checkpoint says of the texts before this run. */
    struct {
        Layout layout;
        KeyReader keys;
        Fields *fields;
        ReaderMemory memory;
    } earlier;
} Resampler;

/* Close it even if this fails. */
bool resampler_open(Resampler *resampler, ResampleOptions *options, Output *output, Error *error);
void resampler_close(Resampler *resampler);

/* The key's track, new if need be. Valid until another key is looked up. */
Track *resampler_track(Resampler *resampler, Span key, Error *error);
/* Makes rows follow the manner of this text, if it suits those before it. */
bool resampler_follow(Resampler *resampler, KeyReader *keys, Error *error);

bool resampler_read(Resampler *resampler, Input *input, Error *error);
/* Tells the wall clock's time, before each read and, with `idle`, once `alarm` is reached. */
bool resampler_tick(Resampler *resampler, double now, bool idle, Error *error);
/* Writes what is held back and, unless `keep_open`, the steps under way. Then reports. */
bool resampler_finish(Resampler *resampler, bool keep_open, Error *error);

#endif

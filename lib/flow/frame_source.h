/* States in: reads binary or text frames, and hands their rows to a sink. */
#ifndef ESN_FLOW_FRAME_SOURCE_H
#define ESN_FLOW_FRAME_SOURCE_H

#include "flow/keys.h"
#include "flow/sink.h"
#include "record/records.h"
#include "record/time_reader.h"
#include "reservoir/spec.h"

typedef enum { AHEAD_NOTHING, AHEAD_TEXT, AHEAD_TEXT_FRAMES, AHEAD_BINARY } Ahead;

/* What comes next. It consumes nothing. */
bool look_ahead(Input *input, Ahead *ahead, Error *error);

/* The same after an end frame, where only another stream may come. */
bool look_further_ahead(Input *input, Ahead *ahead, Error *error);
/* Refuses our own files and streams. It consumes nothing. */
bool expect_plain_text(Input *input, Error *error);

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Spec *spec;        /* if it is empty, the first binary stream fills it */
    const char *owner; /* whose spec that is, for messages */
    const RowSink *sink;
    const TextOptions *text;
    const Column *key; /* if it has a name, the stream must be keyed by it */
    uint64_t max_memory;

    bool interrupted; /* what the last stream's end said */
    KeyTable *key_table;
    Layout layout;
    Faults faults;
    Segment segment;
    bool timed; /* the rows' distances are to be found */
    TimeReader time;
    Stamp stamp; /* the latest that was not missing */
    size_t *slots;
    double *values;
} FrameSource;

/* Reads the one stream that is `ahead`, and leaves `input` just after it. */
bool frame_source_run(FrameSource *source, Input *input, Ahead ahead, Error *error);
void frame_source_close(FrameSource *source);

#endif

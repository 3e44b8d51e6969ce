/* States out: the sink that writes binary or text frames. */
#ifndef ESN_FLOW_STATE_WRITER_H
#define ESN_FLOW_STATE_WRITER_H

#include "flow/sink.h"
#include "flow/window_batch.h"
#include "format/stream_file.h"
#include "format/text_frames.h"

typedef struct {
    RowSink sink;
    const Spec *spec;
    Output *output;
    bool as_text;
    const Segment *segment;

    StreamWriter binary;
    WindowBatch batch; /* if it has a spec, the stepper should defer windows */

    TextFramesWriter text;
    Layout first_layout;

} StateWriter;

/* The writer must not move. Close it even if this fails. */
bool state_writer_open(StateWriter *writer, const Spec *spec, bool as_text, Output *output,
                       Error *error);
/* Writes out every row so far. */
bool state_writer_flush(StateWriter *writer, Error *error);
bool state_writer_end(StateWriter *writer, bool interrupted, Error *error);
void state_writer_close(StateWriter *writer);

#endif

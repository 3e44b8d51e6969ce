#include "flow/state_writer.h"

static bool begin_binary(void *context, const Segment *segment, Error *error)
{
    StateWriter *writer = context;
    Buffer layout = {0};
    layout_encode(segment->layout, &layout);
    StreamText text = {segment->keyed, span_of(segment->keyed ? segment->key_name : ""),
                       buffer_span(&layout)};
    bool ok = buffer_check(&layout, error) && window_batch_drain(&writer->batch, error) &&
              stream_write_text(&writer->binary, &text, error);
    buffer_free(&layout);
    return ok;
}

static bool write_binary(void *context, const Row *row, Error *error)
{
    StateWriter *writer = context;
    if (writer->batch.spec)
        return window_batch_add(&writer->batch, row, error);
    return stream_write_row(&writer->binary, row, error);
}

static bool write_binary_run(void *context, RowRun *run, Error *error)
{
    StateWriter *writer = context;
    Row row = {ROW_STEPPED, run->age, run->line, .features = run->features};
    for (size_t i = 0; i < run->count; i++, row.age++, row.line++) {
        row.record = run->records[i];
        row.features = run->features + i * run->stride;
        if (!stream_write_row(&writer->binary, &row, error))
            return false;
    }
    return true;
}

static bool begin_text(void *context, const Segment *segment, Error *error)
{
    StateWriter *writer = context;
    bool first = !writer->text.fields;
    writer->segment = segment;
    TextFramesShape shape = text_frames_shape(writer->spec, segment->keyed);
    bool ok = (first ? layout_copy(&writer->first_layout, segment->layout, error)
                     : layout_continues(&writer->first_layout, segment->layout, error)) &&
              text_frames_writer_open(&writer->text, segment->fields, &shape, error);
    if (ok && first)
        text_frames_begin(&writer->text, &writer->output->buffer);
    return ok || FAIL_AT(error, "%s: ", segment->name);
}

static bool write_text(void *context, const Row *row, Error *error)
{
    StateWriter *writer = context;
    TextFrame frame = {
        {row->record, row->line}, row->role == ROW_PASSED, row->key, row->age, row->features};
    if (!text_frames_add(&writer->text, &frame, &writer->output->buffer, error))
        return segment_tolerate(writer->segment, row, error);
    return output_spill(writer->output, error);
}

bool state_writer_open(StateWriter *writer, const Spec *spec, bool as_text, Output *output,
                       Error *error)
{
    *writer = (StateWriter){.spec = spec, .output = output, .as_text = as_text};
    writer->sink = as_text ? (RowSink){begin_text, write_text, .context = writer}
                           : (RowSink){begin_binary, write_binary, .context = writer};
    output_widen_pipe(output);
    if (as_text)
        return true;
    if (!window_batch_suits(spec))
        writer->sink.run = write_binary_run;
    else if (!window_batch_open(&writer->batch, spec, &writer->binary, error))
        return false;
    return stream_write_start(&writer->binary, output, spec, error);
}

bool state_writer_flush(StateWriter *writer, Error *error)
{
    return window_batch_drain(&writer->batch, error) && output_flush(writer->output, error);
}

bool state_writer_end(StateWriter *writer, bool interrupted, Error *error)
{
    if (!writer->as_text)
        return window_batch_drain(&writer->batch, error) &&
               stream_write_end(&writer->binary, interrupted, error);
    if (!writer->text.fields)
        return interrupted ||
               FAIL(error, "the input is empty, and text frames need its header; give some data");
    text_frames_end(interrupted, &writer->output->buffer);
    return true;
}

void state_writer_close(StateWriter *writer)
{

    window_batch_close(&writer->batch);
    layout_free(&writer->first_layout);
}

#include "flow/frame_source.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "flow/input_reader.h"
#include "format/stream_file.h"
#include "format/text_frames.h"

bool look_ahead(Input *input, Ahead *ahead, Error *error)
{
    bool binary = false;
    bool text_frames = false;
    ReadStatus status = container_ahead(input, &binary, error);
    if (status == READ_FAILED ||
        (status == READ_OK && !binary && !text_frames_ahead(input, &text_frames, error)))
        return false;
    if (status == READ_END)
        *ahead = AHEAD_NOTHING;
    else if (binary)
        *ahead = AHEAD_BINARY;
    else
        *ahead = text_frames ? AHEAD_TEXT_FRAMES : AHEAD_TEXT;
    return true;
}

bool look_further_ahead(Input *input, Ahead *ahead, Error *error)
{
    return look_ahead(input, ahead, error) &&
           (*ahead != AHEAD_TEXT ||
            FAIL(error,
                 "%s: damaged (what follows an end frame is not another stream); concatenate only "
                 "whole streams",
                 input->name));
}

bool expect_plain_text(Input *input, Error *error)
{
    Ahead ahead = AHEAD_NOTHING;
    return look_ahead(input, &ahead, error) &&
           (ahead == AHEAD_NOTHING || ahead == AHEAD_TEXT ||
            FAIL(error, "%s: is one of esn's own files or streams; give rows of text",
                 input->name));
}

static void end_segment(FrameSource *source)
{
    faults_report(&source->faults, source->segment.name);
    source->faults.count = 0;
    if (source->segment.fields)
        fields_close(source->segment.fields);
    source->segment = (Segment){0};
    layout_free(&source->layout);
}

/* --key cannot regroup states that are already made, so it can only agree with the stream. */
static bool check_key(const FrameSource *source, Error *error)
{
    const Segment *segment = &source->segment;
    if (!source->key->name)
        return true;
    KeyReader keys;
    bool found = key_reader_open(&keys, segment->fields, source->key, error);
    bool agrees = found && segment->keyed &&
                  (!segment->key_name || strcmp(segment->key_name, keys.name.name) == 0);
    key_reader_close(&keys);
    if (!found)
        return FAIL_AT(error, "%s: ", segment->name);
    return agrees ||
           FAIL(error, "%s: its states were not kept apart by %s; give that --key to esn-run",
                segment->name, key_name_quoted(source->key->name).text);
}

static bool bind_values(FrameSource *source, Error *error)
{
    const Spec *spec = source->spec;
    if (!source->slots) {
        source->slots = allocate(spec->input_count, sizeof *source->slots, error);
        source->values = allocate(spec->input_count, sizeof *source->values, error);
    }
    return source->slots && source->values &&
           (inputs_bind(spec, source->segment.fields, source->slots, error) ||
            FAIL_AT(error, "%s: ", source->segment.name));
}

static void find_values(FrameSource *source, Row *row)
{
    Error unreadable;
    for (size_t i = 0; i < source->spec->input_count; i++)
        if (row->line == 0 || !input_read(&source->spec->inputs[i], source->segment.fields,
                                          source->slots[i], &source->values[i], &unreadable))
            source->values[i] = NAN;
    row->values = source->values;
}

/* `source->layout` is set. */
static bool begin_segment(FrameSource *source, const char *name, bool keyed, const char *key_name,
                          Error *error)
{
    const RowSink *sink = source->sink;
    const Reporter *reporter = source->text->reporter;
    source->faults = (Faults){source->text->keep_going, reporter, 0};
    Fields *fields = fields_open(&source->layout, &source->spec->markers, error);
    source->segment = (Segment){name,     &source->layout,     fields, &source->faults, keyed,
                                key_name, .spec = source->spec};
    bool ok =
        fields && check_key(source, error) && sink->begin(sink->context, &source->segment, error);
    const Spec *spec = source->spec;
    Error unreadable; /* esn-run has said what there is to say of the times */
    source->timed = ok && spec->time.column.name && (spec->every == 0 || sink->wants_values) &&
                    time_reader_bind(&source->time, &spec->time, fields, &unreadable);
    ok = ok && (!sink->wants_values || bind_values(source, error));
    source->segment.stamp = &source->stamp;
    source->segment.key_name = NULL; /* it was only borrowed */
    if (ok && source->key_table)
        keys_set_cap(source->key_table, sink->key_cap);
    size_t bytes = sink->key_state_bytes + (spec->time.column.name ? sizeof(double) : 0);
    if (ok && !source->key_table && bytes > 0) {
        source->key_table = keys_open(bytes, sink->key_cap, reporter, error);
        return source->key_table != NULL;
    }
    return ok;
}

/* A key's last time is kept after the sink's bytes. */
static void find_step(FrameSource *source, Row *row)
{
    double *last = (double *)((char *)row->key_state + source->sink->key_state_bytes);
    if (row->age == 0 || *last == 0)
        *last = NAN;
    Stamp stamp;
    Error unreadable;
    if (row->line == 0) {
        row->time = *last += source->spec->every;
    } else if (time_reader_read(&source->time, *last, &stamp, &unreadable) &&
               !isnan(stamp.seconds)) {
        source->stamp = stamp;
        row->step = stamp.seconds - *last;
        row->time = stamp.seconds;
        row->local_time = stamp.seconds + stamp.offset;
        *last = stamp.seconds == 0 ? DBL_MIN : stamp.seconds; /* 0 is a key that is new to us */
    }
}

static bool deliver(FrameSource *source, Row *row, Error *error)
{
    if (row->line > 0 && !fields_split(source->segment.fields, row->record, error))
        return segment_tolerate(&source->segment, row, error);
    if (source->key_table && row_is_in_sequence(row)) {
        size_t known_keys = keys_count(source->key_table);
        row->key_state = keys_find(source->key_table, row->key, error);
        row->joined_late = row->age > 0 && keys_count(source->key_table) > known_keys;
        if (!row->key_state)
            return segment_tolerate(&source->segment, row, error);
        if (row->age == 0)
            memset(row->key_state, 0, source->sink->key_state_bytes);
        row->time = row->local_time = NAN;
        if (source->timed)
            find_step(source, row);
        if (source->values && row->features)
            find_values(source, row);
    }
    return source->sink->row(source->sink->context, row, error);
}

static bool begin_binary(FrameSource *source, const char *name, const StreamText *text,
                         Error *error)
{
    end_segment(source);
    if (!layout_decode(&source->layout, text->layout, error))
        return FAIL_AT(error, "%s: ", name);
    char *key_name = copy_text(text->key_name, error);
    bool ok = key_name && begin_segment(source, name, text->keyed, key_name, error);
    free(key_name);
    return ok;
}

static bool run_binary(FrameSource *source, Input *input, Error *error)
{
    StreamReader reader;
    if (!stream_read_start(&reader, input, source->max_memory, source->spec, source->owner, error))
        return false;
    StreamItem item;
    ReadStatus status;
    while ((status = stream_read_next(&reader, &item, error)) == READ_OK)
        if (item.is_text ? !begin_binary(source, input->name, &item.text, error)
                         : !deliver(source, &item.row, error))
            return false;
    source->interrupted = reader.interrupted;
    return status == READ_END;
}

static bool deliver_text_frames(FrameSource *source, TextFramesReader *reader, const char *name,
                                Error *error)
{
    TextFrame frame;
    ReadStatus status = text_frames_next(reader, &frame, error);
    const Layout *layout = status == READ_FAILED ? NULL : &reader->layout;
    if (layout && (!layout_copy(&source->layout, layout, error) ||
                   !begin_segment(source, name, reader->shape.keyed, NULL, error)))
        return false;
    for (; status == READ_OK; status = text_frames_next(reader, &frame, error)) {
        Row row = {frame.passed     ? ROW_PASSED
                   : frame.features ? ROW_STEPPED
                                    : ROW_SKIPPED,
                   frame.age,
                   frame.record.line,
                   frame.key,
                   frame.record.text,
                   .features = frame.features};
        if (!deliver(source, &row, error))
            return false;
    }
    source->interrupted = reader->interrupted;
    return status == READ_END;
}

static bool run_text(FrameSource *source, Input *input, Error *error)
{
    end_segment(source);

    TextFramesShape shape = text_frames_shape(source->spec, false);
    TextFramesReader reader;
    bool ok = text_frames_reader_open(&reader, input, &shape, error) &&
              deliver_text_frames(source, &reader, input->name, error);
    text_frames_reader_close(&reader);
    return ok;
}

bool frame_source_run(FrameSource *source, Input *input, Ahead ahead, Error *error)
{
    return (ahead == AHEAD_BINARY ? run_binary : run_text)(source, input, error);
}

void frame_source_close(FrameSource *source)
{
    end_segment(source);
    keys_close(source->key_table);
    free(source->slots);
    free(source->values);
    source->key_table = NULL;
}

/* Runs a text through the reader, the fields, the echo and text frames, and writes down what came.
 */
#ifndef ESN_TESTS_TEXT_RIG_H
#define ESN_TESTS_TEXT_RIG_H

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "format/text_frames.h"
#include "memory_input.h"
#include "text/echo.h"
#include "text/number.h"

enum { RIG_COLUMNS = 4 };

typedef struct {
    const char *columns; /* as on a command line */
    const char *marker;
    ReaderOptions options;
    size_t read_size;
} Setup;

typedef struct {
    Buffer values; /* "1,2 3,NA !4": the wanted numbers of each row, or the line of a bad one */
    Buffer echo;   /* with a column y_pred: nothing in the first row, and then 0.5 */
    Buffer frames;
    size_t rows, bad_rows;
    bool stopped;
    Error error; /* the last */
} Transcript;

typedef struct {
    TextList columns, markers;
    size_t slots[RIG_COLUMNS];
    Layout layout;
    Fields *fields;
    Echo *echo;
    TextFramesWriter frames, *writer;
    Transcript *out;
} Rig;

static const TextFramesShape rig_shape = {.digest = {"d1"},
                                          .blocks = {{{&block_units, .size.width = 2},
                                                      {&block_taps, .size.width = 1},
                                                      {.type = &block_pooled}},
                                                     .features = 3},
                                          .keyed = true};
static const float rig_state[] = {0.25F, -1.125F, 3e-9F};
#define RIG_KEY "a \"key\", of;\tall|sorts\n"

/* The layout goes through its encoding, as it does in a state stream. */
static inline bool rig_begin(Rig *rig, const Layout *layout)
{
    Error *error = &rig->out->error;
    Buffer encoded = {0};
    layout_encode(layout, &encoded);
    bool good = layout_decode(&rig->layout, buffer_span(&encoded), error);
    if (!good || encoded.length > MAX_LAYOUT_BYTES ||
        !layout_continues(layout, &rig->layout, error))
        abort();
    buffer_free(&encoded);
    rig->fields = fields_open(&rig->layout, &rig->markers, error);
    for (size_t i = 0; good && i < rig->columns.count; i++)
        good = fields_want(rig->fields, &(Column){.name = rig->columns.items[i]}, COLUMN_REQUIRED,
                           &rig->slots[i], error);
    char *added = "y_pred";
    rig->echo = good ? echo_open(rig->fields, &(TextList){&added, .count = 1}, error) : NULL;
    if (!rig->echo)
        return false;
    echo_header(rig->echo, &rig->out->echo);
    Error not_delimited;
    if (text_frames_writer_open(&rig->frames, rig->fields, &rig_shape, &not_delimited))
        rig->writer = &rig->frames;
    if (rig->writer)
        text_frames_begin(rig->writer, &rig->out->frames);
    return true;
}

static inline bool rig_row(Rig *rig, Record record)
{
    Transcript *out = rig->out;
    double values[RIG_COLUMNS];
    bool good = fields_split(rig->fields, record.text, &out->error);
    for (size_t i = 0; good && i < rig->columns.count; i++)
        good = fields_number(rig->fields, rig->slots[i], &values[i], &out->error);
    Value prediction = {.kind = out->rows > 0 ? VALUE_NUMBER : VALUE_NONE, .number = 0.5};
    if (!good || !echo_record(rig->echo, &prediction, &out->echo, &out->error)) {
        error_prefix(&out->error, "text:%" PRIu64 ": ", record.line);
        return false;
    }
    for (size_t i = 0; i < rig->columns.count; i++) {
        buffer_add_text(&out->values, i > 0 ? "," : out->values.length > 0 ? " " : "");
        if (isnan(values[i]))
            buffer_add_text(&out->values, "NA");
        else
            number_add_double(&out->values, values[i]);
    }
    TextFrame frame = {record, false, span_of(RIG_KEY), out->rows,
                       out->rows % 3 == 2 ? NULL : rig_state};
    out->rows++;
    return !rig->writer || text_frames_add(rig->writer, &frame, &out->frames, &out->error);
}

static inline void rig_fault(Transcript *out)
{
    out->stopped = out->error.kind != ERROR_ROW;
    out->bad_rows += !out->stopped;
    if (!out->stopped)
        buffer_printf(&out->values, "%s!%ld", out->values.length > 0 ? " " : "",
                      strtol(out->error.text + strlen("text:"), NULL, 10));
}

static inline void rig_end(Rig *rig)
{
    if (rig->writer)
        text_frames_end(false, &rig->out->frames);

    echo_close(rig->echo);
    fields_close(rig->fields);
    layout_free(&rig->layout);
    text_list_free(&rig->columns);
    text_list_free(&rig->markers);
}

static inline Transcript transcribe_input(Input *input, Setup setup)
{
    Transcript out = {0};
    Rig rig = {.out = &out};
    if ((setup.columns && !names_split(setup.columns, &rig.columns, &out.error)) ||
        (setup.marker && !text_list_add(&rig.markers, span_of(setup.marker), &out.error)))
        abort();
    setup.options.markers = &rig.markers;
    Reader *reader = reader_open(input, &setup.options, &rig.columns, &out.error);
    out.stopped = !reader;
    for (ReadStatus status = READ_OK; !out.stopped && status != READ_END;) {
        Record record;
        status = reader_next(reader, &record, &out.error);
        if (status != READ_FAILED && !rig.fields && reader_layout(reader) &&
            !rig_begin(&rig, reader_layout(reader)))
            status = READ_FAILED;
        if (status == READ_FAILED || (status == READ_OK && !rig_row(&rig, record)))
            rig_fault(&out);
    }
    rig_end(&rig);
    reader_close(reader);
    return out;
}

static inline Transcript transcribe(Span text, Setup setup)
{
    Input input;
    input_open_memory(&input, "text", text);
    if (setup.read_size)
        input.read_size = setup.read_size;
    Transcript out = transcribe_input(&input, setup);
    input_close(&input);
    return out;
}

/* Reads text frames; the transcript's own frames hold what was read only if `intact` stays true. */
static inline Transcript transcribe_frames(Span frames, bool *intact)
{
    Transcript out = {0};
    Rig rig = {.out = &out};
    Input input;
    input_open_memory(&input, "text", frames);
    TextFramesReader *reader = &(TextFramesReader){0};
    out.stopped = !text_frames_reader_open(reader, &input, &rig_shape, &out.error);
    *intact = true;
    for (ReadStatus status = READ_OK; !out.stopped && status == READ_OK;) {
        TextFrame frame;
        status = text_frames_next(reader, &frame, &out.error);
        out.stopped = status == READ_FAILED || (!rig.fields && !rig_begin(&rig, &reader->layout));
        if (out.stopped || status == READ_END)
            break;
        const float *state = frame.features;
        *intact &= span_equal(frame.key, span_of(RIG_KEY)) && frame.age == out.rows &&
                   !state == (out.rows % 3 == 2);
        for (size_t i = 0; state && i < COUNT_OF(rig_state); i++)
            *intact &= state[i] == rig_state[i];
        out.stopped = !rig_row(&rig, frame.record);
    }
    rig_end(&rig);
    text_frames_reader_close(reader);
    input_close(&input);
    return out;
}

static inline void transcript_free(Transcript *transcript)
{
    buffer_free(&transcript->values);
    buffer_free(&transcript->echo);
    buffer_free(&transcript->frames);
}

static inline bool same_bytes(const Buffer *a, const Buffer *b)
{
    return span_equal(buffer_span(a), buffer_span(b));
}

/* Whatever the size of a read, the result is the same. */
static inline bool holds_for_read_size(Span text, Setup setup, const Transcript *whole, size_t size)
{
    setup.read_size = size;
    Transcript pieces = transcribe(text, setup);
    bool same = same_bytes(&whole->values, &pieces.values) &&
                same_bytes(&whole->echo, &pieces.echo) &&
                strcmp(whole->error.text, pieces.error.text) == 0;
    transcript_free(&pieces);
    return same;
}

/* Text frames give the echo that the text itself gave. */
static inline bool holds_through_frames(const Transcript *direct)
{
    if (direct->frames.length == 0)
        return true;
    bool intact;
    Transcript framed = transcribe_frames(buffer_span(&direct->frames), &intact);
    bool same = intact && !framed.stopped && same_bytes(&direct->echo, &framed.echo);
    transcript_free(&framed);
    return same;
}

#endif

/* Checks a text against what a person would read in it, and against the rules that hold for all. */
#ifndef ESN_TESTS_TEXT_CASES_H
#define ESN_TESTS_TEXT_CASES_H

#include "check.h"
#include "text_rig.h"

typedef struct {
    const char *text;
    const char *columns;
    const char *values;
    const char *echo;    /* checked if given */
    const char *message; /* part of the last error, if there should be one */
    const char *marker;
    ReaderOptions options;
    size_t length; /* of a text with a NUL in it */
} Case;

#define READS(text_, columns_, values_)                                                            \
    .text = (text_), .length = sizeof(text_) - 1, .columns = (columns_), .values = (values_)

/* With no hint, as esn-score does, the echo gives back its rows and its predictions. */
static inline bool reads_back(const Transcript *direct, const char *marker)
{
    TextList markers = {(char **)&marker, .count = marker != NULL};
    Error error;
    Input input;
    input_open_memory(&input, "echo", buffer_span(&direct->echo));
    Reader *reader =
        reader_open(&input, &(ReaderOptions){.markers = &markers}, &(TextList){0}, &error);
    Record record;
    ReadStatus status = reader_next(reader, &record, &error);
    Fields *fields = status == READ_OK ? fields_open(reader_layout(reader), NULL, &error) : NULL;
    size_t slot;
    size_t rows = 0;
    bool good =
        fields && fields_want(fields, &(Column){.name = "y_pred"}, COLUMN_REQUIRED, &slot, &error);
    for (; good && status == READ_OK; status = reader_next(reader, &record, &error), rows++) {
        double value;
        good = fields_split(fields, record.text, &error) &&
               fields_number(fields, slot, &value, &error) &&
               (rows == 0 ? isnan(value) : value == 0.5);
    }
    fields_close(fields);
    reader_close(reader);
    input_close(&input);
    return (good && status == READ_END && rows == direct->rows);
}

static inline bool is_text(const Buffer *buffer, const char *text)
{
    return span_equal(buffer_span(buffer), span_of(text));
}

static inline void check_case(const Case *test)
{
    Span text = {test->text, test->length};
    Setup setup = {.columns = test->columns, .marker = test->marker, .options = test->options};
    Transcript got = transcribe(text, setup);
    bool good = CHECK(is_text(&got.values, test->values));
    good &= CHECK(!test->echo || is_text(&got.echo, test->echo));
    good &= CHECK(test->message ? strstr(got.error.text, test->message) != NULL : !got.stopped);
    good &= CHECK(holds_for_read_size(text, setup, &got, 1));
    good &= CHECK(holds_for_read_size(text, setup, &got, 7));
    good &= CHECK(holds_through_frames(&got));
    good &= CHECK(got.rows == 0 || reads_back(&got, test->marker));
    if (!good)
        printf("  text %s\n  values %s\n  echo %s\n  error %s\n", quoted(text).text,
               quoted(buffer_span(&got.values)).text, quoted(buffer_span(&got.echo)).text,
               got.error.text);
    transcript_free(&got);
}

#endif

#include <math.h>

#include "base/memory.h"
#include "detect/table_layout.h"
#include "format/text_frames.h"
#include "text/number.h"
#include "text/number_locale.h"
#include "text/scan.h"
#include "text/syntax.h"

/* The longest number or name of ours, with its separator. */
enum { FEATURE_BYTES = 32 };

bool text_frames_ahead(Input *input, bool *ahead, Error *error)
{
    *ahead = false;
    for (size_t count = 1; count <= strlen(FRAMES_OPENING); count++) {
        ReadStatus status = input_need(input, count, error);
        if (status == READ_FAILED)
            return false;
        /* A stream cut inside its opening must not pass for a comment and no rows. */
        if (status == READ_END && count > 1)
            break;
        if (status == READ_END || input_unread(input).text[count - 1] != FRAMES_OPENING[count - 1])
            return true;
    }
    *ahead = true;
    return true;
}

static bool blame(const TextFramesReader *reader, const Line *line, Error *error)
{
    lines_blame(&reader->lines, line->number, error);
    return false;
}

/* A header's separator is the one before our last name. */
static size_t last_name_offset(Span header)
{
    size_t offset = header.length;
    while (offset > 0 && !is_among(header.text[offset - 1], SEPARATORS))
        offset--;
    return offset;
}

static bool goes_on(const TextFramesReader *reader, Span text)
{
    if (reader->layout.header)
        return delimited_syntax.unclosed(&reader->layout, text);
    size_t last = last_name_offset(text);
    return last == 0 || !span_starts(span_after(text, last), "esn_") ||
           delimited_syntax.unclosed(&(Layout){.separator = text.text[last - 1]}, text);
}

static bool next_whole_line(TextFramesReader *reader, Line *line, Error *error)
{
    ReadStatus status = lines_next(&reader->lines, line, error);
    for (int count = 1; status == READ_OK && line->quotes && !line->unfinished &&
                        count < 2 * MOST_LINES_IN_RECORD && goes_on(reader, line->text);
         count++)
        status = lines_extend(&reader->lines, line, error);
    if (status == READ_FAILED) {
        if (error->kind == ERROR_ROW)
            error->kind = ERROR_DATA;
        return false;
    }
    if (status == READ_OK && !line->unfinished)
        return true;
    return FAIL(error,
                "%s: the text frames stop before \"" FRAMES_END "\"; the tool that wrote "
                "them failed or the file was cut, so make them again",
                reader->lines.input->name);
}

static bool read_opening(TextFramesReader *reader, Span text, Error *error)
{
    if (!span_skip(&text, FRAMES_OPENING FRAMES_VERSION))
        return FAIL(error, "these are not text frames of version 1; make them with this esn-run");
    if (span_ends(text, FRAMES_TIMES_JOINED)) {
        text.length -= strlen(FRAMES_TIMES_JOINED);
        reader->layout.joining = JOIN_TIMES;
    }
    bool comma = span_ends(text, FRAMES_DECIMAL_COMMA);
    if (comma || span_ends(text, FRAMES_DECIMAL_POINT)) {
        text.length -= strlen(comma ? FRAMES_DECIMAL_COMMA : FRAMES_DECIMAL_POINT);
        reader->layout.decimal_given = true;
        reader->layout.decimal_mark = comma ? ',' : '.';
    }
    return span_equal(text, span_of(reader->shape.digest.text)) ||
           FAIL(error, "the states come from the spec %s, not from %s; run that spec, or fit again",
                quoted(text).text, reader->shape.digest.text);
}

/* Takes our names off the end of the header, if they are all there. */
static bool strip_names(const TextFramesShape *shape, char separator, Span *header)
{
    Buffer names = {0};
    text_frames_add_names(shape, separator, &names);
    buffer_add_char(&names, '\0');
    bool there = !names.failed && span_ends(*header, names.data);
    if (there)
        header->length -= names.length - 1;
    buffer_free(&names);
    return there;
}

static bool refuse_header(const Blocks *blocks, Error *error)
{
    error_set(error, ERROR_DATA, " columns; keep those as esn-run wrote them");
    size_t count = BLOCK_COUNT - (blocks->at[BLOCK_POOLED].size.width == 0);
    for (size_t i = count; i-- > 0;)
        error_prefix(error, "%s %zu %s", i + 1 < count ? "," : " and", blocks->at[i].size.width,
                     blocks->at[i].type->column);
    return FAIL_AT(error, "the header does not end in esn_age");
}

static bool read_header(TextFramesReader *reader, Span header, Error *error)
{
    size_t last = last_name_offset(header);
    char separator = (char)(last > 0 ? header.text[last - 1] : ',');
    reader->layout.separator = separator;
    reader->shape.keyed = true;
    if (!strip_names(&reader->shape, separator, &header)) {
        reader->shape.keyed = false;
        if (!strip_names(&reader->shape, separator, &header))
            return refuse_header(&reader->shape.blocks, error);
    }
    return layout_set_header(&reader->layout, header, error);
}

static bool read_start(TextFramesReader *reader, Error *error)
{
    Line line;
    return next_whole_line(reader, &line, error) &&
           (read_opening(reader, line.text, error) || blame(reader, &line, error)) &&
           next_whole_line(reader, &line, error) &&
           (read_header(reader, line.text, error) || blame(reader, &line, error));
}

bool text_frames_reader_open(TextFramesReader *reader, Input *input, const TextFramesShape *shape,
                             Error *error)
{
    *reader = (TextFramesReader){.shape = *shape};
    size_t count = shape->blocks.features;
    /* The key is a copy of a cell, and its quotes may be doubled. */
    lines_open(&reader->lines, input, (size_t)4 * MAX_RECORD_BYTES + count * FEATURE_BYTES);

    reader->features = allocate_vectors(count, precision_bytes(shape->precision), error);
    return reader->features && read_start(reader, error);
}

void text_frames_reader_close(TextFramesReader *reader)
{

    lines_close(&reader->lines);
    layout_free(&reader->layout);
    buffer_free(&reader->key);
    free(reader->features);
}

static bool read_feature(TextFramesReader *reader, Span cell, char mark, size_t index)
{
    if (reader->shape.precision == PRECISION_F32)
        return number_parse_float(cell, mark, (float *)reader->features + index);
    double *value = (double *)reader->features + index;
    return number_parse_marked(cell, mark, value) && isfinite(*value);
}

static bool read_features(TextFramesReader *reader, Cells *cells, TextFrame *frame)
{
    size_t count = reader->shape.blocks.features;
    char mark =
        cells->separator != ',' && memchr(cells->rest.text, ',', cells->rest.length) ? ',' : '.';
    reader->states_have_commas = mark == ',';
    size_t empty = 0;
    Span cell;
    for (size_t i = 0; i < count; i++) {
        if (!cells_next(cells, &cell))
            return false;
        if (read_feature(reader, cell, mark, i))
            continue;
        if (!is_missing_word(cell))
            return false;
        empty++;
    }
    frame->features = empty > 0 ? NULL : reader->features;
    return (empty == 0 || empty == count) && !cells_next(cells, &cell);
}

static bool take_record(const Layout *layout, Cells *cells, Span *record)
{
    const char *start = cells->rest.text;
    Span cell = {start, 0};
    for (size_t i = 0; i < layout_width(layout); i++)
        if (!cells_next(cells, &cell))
            return false;
    const char *end = span_end(cell);
    /* Of the blanks before our first cell, only the last is ours. */
    while (layout->separator == BLANKS && span_end(cells->rest) - end > 1 && is_blank(end[1]))
        end++;
    *record = span_between(start, end);
    cells->joining = JOIN_NONE;
    return record->length <= MAX_RECORD_BYTES + MAX_COLUMNS;
}

static bool read_frame(TextFramesReader *reader, Span text, TextFrame *frame)
{
    Cells cells = cells_of(text, reader->layout.separator, reader->layout.joining);
    Span cell;
    if (!take_record(&reader->layout, &cells, &frame->record.text))
        return false;
    if (reader->shape.keyed) {
        if (!cells_next(&cells, &cell) || !buffer_room(&reader->key, cell.length))
            return false;
        frame->key = cell_text(cell, reader->key.data);
    }
    if (!cells_next(&cells, &cell) || !read_features(reader, &cells, frame))
        return false;
    if (reader->shape.stepped && span_skip(&cell, "+"))
        frame->record = (Record){.text = {"", 0}};
    frame->passed = reader->shape.stepped && !frame->features && is_missing_word(cell);
    return frame->passed || number_parse_integer(cell, &frame->age);
}

/* The header does not show the decimal mark, but the first row may. */
static bool read_first_frame(TextFramesReader *reader, Span text, TextFrame *frame)
{
    if (!read_frame(reader, text, frame))
        return false;
    Layout *layout = &reader->layout;
    layout_learn_mark(layout, frame->record.text);
    /* Failing that, its state has the mark of a row that is not here: an earlier or a bad one. */
    if (!layout->decimal_mark && reader->states_have_commas)
        layout->decimal_mark = ',';
    reader->started = true;
    return true;
}

ReadStatus text_frames_next(TextFramesReader *reader, TextFrame *frame, Error *error)
{
    Line line;
    if (reader->ended)
        return READ_END;
    if (!next_whole_line(reader, &line, error))
        return READ_FAILED;
    reader->interrupted = span_equal(line.text, span_of(FRAMES_INTERRUPTED));
    reader->ended = reader->interrupted || span_equal(line.text, span_of(FRAMES_END));
    if (reader->ended)
        return lines_release_whole(&reader->lines, error) ? READ_END : READ_FAILED;
    *frame = (TextFrame){.record.line = line.number, .key = {"", 0}};
    if (reader->started ? read_frame(reader, line.text, frame)
                        : read_first_frame(reader, line.text, frame))
        return READ_OK;
    error_set(error, ERROR_DATA,
              "the row %s does not hold a record, an age and a whole state; keep "
              "the esn_ columns as esn-run wrote them",
              quoted(line.text).text);
    return lines_blame(&reader->lines, line.number, error);
}

#include "detect/reader.h"

#include "base/memory.h"
#include "detect/footer.h"
#include "detect/preamble.h"
#include "text/lines.h"
#include "text/scan.h"

struct Reader {
    Lines lines;
    Hints hints;
    Preamble preamble;
    Layout layout;
    Screen screen;
    Record postponed; /* its text is NULL when there is none */
};

Reader *reader_open(Input *input, const ReaderOptions *options, const TextList *wanted,
                    Error *error)
{
    Reader *reader = allocate(1, sizeof *reader, error);
    if (!reader)
        return NULL;
    lines_open(&reader->lines, input, MAX_RECORD_BYTES);
    reader->preamble.hints = &reader->hints;
    if (hints_read(&reader->hints, options, wanted, error))
        return reader;
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader)
{
    if (!reader)
        return;
    lines_close(&reader->lines);
    hints_free(&reader->hints);
    preamble_free(&reader->preamble);
    layout_free(&reader->layout);
    buffer_free(&reader->screen.header);
    free(reader);
}

const Layout *reader_layout(const Reader *reader)
{
    return reader->preamble.known ? &reader->layout : NULL;
}

/*
 * Adds lines until the quote closes. If a whole record comes first, the quote was a stray one: the
 * line is left as it was, for fields_split to refuse, and nothing after it is lost or held up.
 */
static ReadStatus close_quote(Lines *lines, const Layout *layout, Line *line, Error *error)
{
    const Syntax *syntax = syntax_of(layout->format);
    if (!syntax->unclosed || !syntax->unclosed(layout, line->text) || is_comment(line->text))
        return READ_OK;
    for (int count = 1; count < MOST_LINES_IN_RECORD; count++) {
        ReadStatus status = lines_extend(lines, line, error);
        if (status == READ_FAILED && error->kind != ERROR_ROW)
            return status;
        if (status != READ_OK || syntax->stands_alone(layout, line->added))
            break;
        if (span_count(line->added, '"') > 0 && !syntax->unclosed(layout, line->text))
            return READ_OK;
    }
    return lines_retreat(lines, line, error) ? READ_OK : READ_FAILED;
}

/* Before the layout is known: one in which the line has an open quote, if there is any. */
static bool guess_quoting(const Hints *hints, Span line, Layout *guess)
{
    for (int format = FORMAT_DELIMITED + 1; format < FORMAT_COUNT; format++) {
        const Syntax *syntax = syntax_of((TextFormat)format);
        *guess = (Layout){.format = (TextFormat)format};
        if ((syntax->begins && syntax->begins(line)) ||
            (syntax->unclosed && syntax->unclosed(guess, line)))
            return true;
    }
    size_t most = 0;
    for (const char *separator = SEPARATORS; *separator && span_count(line, '"') % 2 == 1;
         separator++) {
        Cells cells = cells_of(line, *separator, JOIN_NONE);
        size_t count = cells_count(&cells);
        bool allowed = hints->separator ? hints->separator == *separator
                                        : *separator != BLANKS || !span_has_any(line, "\t;|,");
        if (allowed && cells.unclosed && (count > most || (count == most && *separator == ','))) {
            *guess = (Layout){.separator = *separator, .least_cells = (uint32_t)count};
            most = count;
        }
    }
    return most > 0;
}

/* Lines that were joined on such a guess must also be one record in the layout that was found. */
static __attribute__((noinline)) bool check_joined(const Reader *reader, Record record,
                                                   Error *error)
{
    const Syntax *syntax = syntax_of(reader->layout.format);
    for (Span start = {record.text.text, 0}; start.length < record.text.length; start.length++) {
        if (!is_among(*span_end(start), "\r\n") ||
            (syntax->unclosed && syntax->unclosed(&reader->layout, start)))
            continue;
        error_set(error, ERROR_ROW, "a stray quote joins this line to the next; remove it");
        lines_blame(&reader->lines, record.line, error);
        return false;
    }
    return true;
}

static ReadStatus begin_records(Reader *reader, Error *error)
{
    const Preamble *preamble = &reader->preamble;
    bool headed = preamble->header != NO_LINE;
    if (headed && !check_joined(reader, preamble->lines[preamble->header].record, error)) {
        error->kind = ERROR_DATA;
        return READ_FAILED;
    }
    reader->screen = (Screen){.hints = &reader->hints,
                              .layout = &reader->layout,
                              .values_first = preamble->first_cell == CELL_NUMBER ||
                                              preamble->first_cell == CELL_TIME,
                              .on_trial = !headed && reader->layout.format == FORMAT_DELIMITED};
    if (headed)
        buffer_add_span(&reader->screen.header, preamble->lines[preamble->header].record.text);
    return buffer_check(&reader->screen.header, error) ? READ_OK : READ_FAILED;
}

static ReadStatus find_layout(Reader *reader, Error *error)
{
    Preamble *preamble = &reader->preamble;
    while (!preamble->known) {
        Line line;
        Layout guess;
        ReadStatus status = lines_next(&reader->lines, &line, error);
        if (status == READ_OK && line.quotes && line.number >= reader->hints.header_line &&
            guess_quoting(&reader->hints, line.text, &guess))
            status = close_quote(&reader->lines, &guess, &line, error);
        if (status == READ_FAILED)
            return status;
        bool good = status == READ_END ? preamble_finish(preamble, &reader->layout, error)
                                       : preamble_add(preamble, (Record){line.text, line.number},
                                                      &reader->layout, error);
        if (!good)
            return lines_blame(&reader->lines, reader->lines.count, error);
        if (status == READ_END && !preamble->known)
            return READ_END;
    }
    return begin_records(reader, error);
}

static inline ReadStatus next_line(Reader *reader, Record *record, Error *error)
{
    Preamble *preamble = &reader->preamble;
    if (reader->postponed.text.text) {
        *record = reader->postponed;
        reader->postponed = (Record){0};
        return READ_OK;
    }
    if (preamble->first_record < preamble->count) {
        *record = preamble->lines[preamble->first_record++].record;
        return check_joined(reader, *record, error) ? READ_OK : READ_FAILED;
    }
    Line line;
    ReadStatus status = lines_next(&reader->lines, &line, error);
    if (status == READ_OK && line.quotes)
        status = close_quote(&reader->lines, &reader->layout, &line, error);
    if (status == READ_OK)
        *record = (Record){line.text, line.number};
    return status;
}

ReadStatus reader_next(Reader *reader, Record *record, Error *error)
{
    ReadStatus status = reader->preamble.known ? READ_OK : find_layout(reader, error);
    while (status == READ_OK && (status = next_line(reader, record, error)) == READ_OK) {
        LineFate verdict = screen_line(&reader->screen, record->text, record->line, error);
        if (verdict == SCREEN_KEEP)
            break;
        if (verdict == SCREEN_REFUSE)
            return lines_blame(&reader->lines, record->line, error);
        if (verdict == SCREEN_REFUSE_LATE) {
            reader->postponed = *record;
            return lines_blame(&reader->lines, reader->screen.footer_line, error);
        }
    }
    return status;
}

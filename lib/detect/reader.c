#include "detect/reader.h"

#include <inttypes.h>

#include "base/memory.h"
#include "detect/left_out.h"
#include "detect/preamble.h"
#include "text/lines.h"
#include "text/number_locale.h"
#include "text/scan.h"
#include "text/syntax.h"

struct Reader {
    Lines lines;
    Footer footer;
    LeftOut left_out;
    const char *name;
    const Reporter *reporter;
    Record postponed; /* its text is NULL when there is none */
    Preamble preamble;
};

Reader *reader_open(Input *input, const ReaderOptions *options, const TextList *wanted,
                    Error *error)
{
    Reader *reader = allocate(1, sizeof *reader, error);
    if (!reader)
        return NULL;
    reader->name = input->name;
    reader->reporter = options->reporter;
    lines_open(&reader->lines, input, MAX_RECORD_BYTES);
    if (hints_read(&reader->preamble.hints, options, wanted, error))
        return reader;
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader)
{
    if (!reader)
        return;
    left_out_report(&reader->left_out, reader->lines.count, reader->reporter, reader->name);
    lines_close(&reader->lines);
    preamble_free(&reader->preamble);
    free(reader);
}

const Layout *reader_layout(const Reader *reader)
{
    return reader->preamble.known ? &reader->preamble.layout : NULL;
}

uint64_t reader_header_line(const Reader *reader)
{
    return reader->preamble.table.header ? reader->preamble.table.header->record.line : 0;
}

uint64_t reader_line_count(const Reader *reader)
{
    return reader->lines.count;
}

/*
 * Is this line a whole record, so that an open quote before it was a stray one? A string in line
 * protocol may hold lines like points, so there it also takes a feed that falls silent.
 */
static bool shows_stray_quote(const Lines *lines, const Layout *layout, Span line)
{
    Error malformed;
    if (layout->format == FORMAT_LINE_PROTOCOL)
        return line_protocol_syntax.walk(line, NULL, &malformed) && lines_have_paused(lines);
    Cells cells = layout_cells(layout, line);
    size_t count = 0;
    bool has_number = false;
    LocaleNumber number;
    for (Span cell; cells_next(&cells, &cell); count++)
        has_number = has_number || locale_number(cell_inside(cell), 0, &number);
    /* Between blanks, a line of prose has many cells too. */
    bool too_many = layout->separator == BLANKS && layout->header && count > layout_width(layout);
    return span_count(line, '"') % 2 == 0 && has_number && !cells.unclosed &&
           count >= layout->least_cells && !too_many;
}

/*
 * Adds lines until the quote closes. If a whole record comes first, the quote was a stray one: the
 * line is left as it was, for fields_split to refuse, and nothing after it is lost or held up.
 */
static ReadStatus close_quote(Lines *lines, const Layout *layout, Line *line, Error *error)
{
    const Syntax *syntax = syntaxes[layout->format];
    if (!syntax->unclosed || !syntax->unclosed(layout, line->text) || is_comment(line->text))
        return READ_OK;
    for (int count = 1; count < MOST_LINES_IN_RECORD; count++) {
        ReadStatus status = lines_extend(lines, line, error);
        if (status == READ_FAILED && error->kind != ERROR_ROW)
            return status;
        if (status != READ_OK || shows_stray_quote(lines, layout, line->added))
            break;
        if (span_count(line->added, '"') > 0 && !syntax->unclosed(layout, line->text)) {
            Error malformed;
            if (!syntax->walk || syntax->walk(line->text, NULL, &malformed))
                return READ_OK;
            break;
        }
    }
    return lines_retreat(lines, line, error) ? READ_OK : READ_FAILED;
}

/* Before the layout is known: one in which the line has an open quote, if there is any. */
static bool guess_quoting(const Hints *hints, Span line, Layout *guess)
{
    *guess = (Layout){.format = FORMAT_LINE_PROTOCOL};
    if (begins_json(line))
        return false;
    if (line_protocol_syntax.unclosed(guess, line))
        return true;
    size_t most = 0;
    for (const char *separator = SEPARATORS; *separator && span_count(line, '"') % 2 == 1;
         separator++) {
        Layout cut = {.separator = *separator};
        size_t count = cells_count(layout_cells(&cut, line));
        bool allowed = hints->separator ? hints->separator == *separator
                                        : *separator != BLANKS || !span_has_any(line, "\t;|,");
        if (allowed && delimited_syntax.unclosed(&cut, line) &&
            (count > most || (count == most && *separator == ','))) {
            *guess = (Layout){.separator = *separator, .least_cells = (uint32_t)count};
            most = count;
        }
    }
    return most > 0;
}

/* Lines that were joined on such a guess must also be one record in the layout that was found. */
SELDOM static bool check_joined(const Reader *reader, Record record, Error *error)
{
    const Syntax *syntax = syntaxes[reader->preamble.layout.format];
    for (Span start = {record.text.text, 0}; start.length < record.text.length; start.length++) {
        if (!is_among(*span_end(start), "\r\n") ||
            (syntax->unclosed && syntax->unclosed(&reader->preamble.layout, start)))
            continue;
        error_set(error, ERROR_ROW, "a stray quote joins this line to the next; remove it");
        lines_blame(&reader->lines, record.line, error);
        return false;
    }
    return true;
}

/* The lines just before the first record that are neither rows nor comments, nor the header. */
static void note_repeatable(const Preamble *preamble, Footer *footer)
{
    for (size_t i = preamble->first_record;
         i-- > 0 && footer->around_count < MOST_REPEATED_LINES;) {
        const KeptLine *line = &preamble->lines[i];
        if (line == preamble->table.header || line->comment || line->data)
            continue;
        footer->around_header[footer->around_count++] = line->record.text;
        footer->below_count += line > preamble->table.header;
    }
}

static ReadStatus begin_records(Reader *reader, Error *error)
{
    const Preamble *preamble = &reader->preamble;
    const KeptLine *header = preamble->table.header;
    if (header && !check_joined(reader, header->record, error)) {
        error->kind = ERROR_DATA;
        return READ_FAILED;
    }
    CellKind first = profile_in(&preamble->table, preamble->table.row)->first;
    reader->footer = (Footer){.hints = &preamble->hints,
                              .layout = &preamble->layout,
                              .header = header ? header->record.text : span_of(""),
                              .values_first = first == CELL_NUMBER || first == CELL_TIME,
                              .on_trial = !header && preamble->layout.format == FORMAT_DELIMITED};
    if (header) {
        reader->footer.numeric_header = profile_in(&preamble->table, header)->kinds[CELL_TEXT] == 0;
        note_repeatable(preamble, &reader->footer);
    }
    for (const KeptLine *line = preamble->lines; line < preamble->lines + preamble->first_record;
         line++)
        left_out_add(&reader->left_out, &reader->footer, line->record, header && line > header);
    return READ_OK;
}

static ReadStatus end_without_layout(const Reader *reader, Error *error)
{
    const Preamble *preamble = &reader->preamble;
    if (preamble->hints.header_line > 0 && reader->lines.count > 0) {
        error_set(error, ERROR_DATA,
                  "%s: has nothing from line %" PRIu64 " on, and ends at line %" PRIu64
                  "; check --header",
                  reader->name, preamble->hints.header_line, reader->lines.count);
        return READ_FAILED;
    }
    if (preamble->forgotten > 0)
        report_warning(reader->reporter, "%s: has no rows; lines left out as comments: %" PRIu64,
                       reader->name, preamble->forgotten);
    return READ_END;
}

static ReadStatus find_layout(Reader *reader, Error *error)
{
    Preamble *preamble = &reader->preamble;
    while (!preamble->known) {
        Line line;
        Layout guess;
        ReadStatus status = lines_next(&reader->lines, &line, error);
        if (status == READ_OK && line.quotes && line.number >= preamble->hints.header_line &&
            guess_quoting(&preamble->hints, line.text, &guess))
            status = close_quote(&reader->lines, &guess, &line, error);
        if (status == READ_FAILED)
            return status;
        bool good = status == READ_END
                        ? preamble_finish(preamble, error)
                        : preamble_add(preamble, (Record){line.text, line.number}, error);
        if (!good)
            return lines_blame(&reader->lines, reader->lines.count, error);
        if (status == READ_END && !preamble->known)
            return end_without_layout(reader, error);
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
        status = close_quote(&reader->lines, &preamble->layout, &line, error);
    if (status == READ_OK)
        *record = (Record){line.text, line.number};
    return status;
}

SELDOM static void leave_out(Reader *reader, const Record *record, bool in_doubt)
{
    left_out_add(&reader->left_out, &reader->footer, *record, false);
    if (!in_doubt)
        return;
    Error message;
    error_set(&message, ERROR_ROW,
              "lines that start with # are left out as comments, though this one fits the header; "
              "if it is a row, put its first cell in double quotes");
    lines_blame(&reader->lines, record->line, &message);
    report_warning(reader->reporter, "%s", message.text);
}

ReadStatus reader_next(Reader *reader, Record *record, Error *error)
{
    ReadStatus status = reader->preamble.known ? READ_OK : find_layout(reader, error);
    while (status == READ_OK && (status = next_line(reader, record, error)) == READ_OK) {
        LineFate fate = footer_check(&reader->footer, record->text, record->line, error);
        if (fate == LINE_KEEP)
            break;
        if (fate == LINE_DROP || fate == LINE_DROP_IN_DOUBT)
            leave_out(reader, record, fate == LINE_DROP_IN_DOUBT);
        if (fate == LINE_REFUSE)
            return lines_blame(&reader->lines, record->line, error);
        if (fate == LINE_REFUSE_LATE) {
            reader->postponed = *record;
            status = lines_blame(&reader->lines, reader->footer.first_line, error);
            reader->footer.first_line = 0;
        }
    }
    return status;
}

Span reader_upcoming(const Reader *reader)
{
    bool holding = reader->postponed.text.text ||
                   reader->preamble.first_record < reader->preamble.count ||
                   !footer_is_settled(&reader->footer);
    return holding ? span_of("") : lines_upcoming(&reader->lines);
}

size_t reader_peek(const Reader *reader, Span *records, size_t room)
{
    Span rest = reader_upcoming(reader);
    size_t count = 0;
    for (; count < room; count++) {
        Span line = records[count] = lines_first_plain(&reader->lines, rest);
        if (!footer_is_routine(&reader->footer, line))
            break;
        rest = span_between(span_end(line), span_end(rest));
    }
    return count;
}

void reader_pass(Reader *reader, size_t bytes, uint64_t lines)
{
    lines_pass(&reader->lines, bytes, lines);
}

#include "text/cells.h"

#include "text/chunk.h"
#include "text/scan.h"
#include "text/times.h"

/* `at` is just inside the opening quote. NULL if there is no closing one. */
static const char *closing_quote(const char *at, const char *end)
{
    for (; (at = find_byte(at, end, '"')) < end; at += 2)
        if (at + 1 == end || at[1] != '"')
            return at;
    return NULL;
}

/* A quote counts only at the start of a cell, so that 5" is text. */
static const char *cell_end(Cells *cells, const char *at)
{
    const char *end = span_end(cells->rest);
    char separator = cells->separator;
    while (at < end && is_blank(*at) && *at != separator)
        at++;
    if (at < end && *at == '"') {
        at = closing_quote(at + 1, end);
        cells->unclosed = !at;
        if (!at)
            return end;
    }
    return find_either(at, end, separator, (char)(separator == BLANKS ? '\t' : separator));
}

static bool belongs_to(Span first, Span rest, Joining joining)
{
    if (joining == JOIN_UNITS)
        return span_starts(rest, "(") || span_starts(rest, "[");
    size_t hour = leading_digits(rest);
    return hour > 0 && span_starts(span_after(rest, hour), ":") && looks_like_time(first);
}

static bool next_between_blanks(Cells *cells, Span *cell)
{
    span_skip_blanks(&cells->rest);
    if (cells->rest.length == 0)
        return false;
    *cell = span_between(cells->rest.text, cell_end(cells, cells->rest.text));
    Span next = span_after(cells->rest, cell->length);
    if (cells->joining != JOIN_NONE && span_skip_any(&next, " \t") &&
        belongs_to(*cell, next, cells->joining))
        *cell = span_between(cell->text, cell_end(cells, next.text));
    cells->rest = span_after(cells->rest, cell->length);
    return true;
}

bool cells_next(Cells *cells, Span *cell)
{
    if (cells->separator == BLANKS)
        return next_between_blanks(cells, cell);
    if (cells->done)
        return false;
    *cell = span_between(cells->rest.text, cell_end(cells, cells->rest.text));
    cells->done = cell->length == cells->rest.length;
    cells->rest = span_after(cells->rest, cell->length + !cells->done);
    return true;
}

size_t cells_count(Cells cells)
{
    size_t count = 0;
    for (Span cell; cells_next(&cells, &cell);)
        count++;
    return count;
}

Span cell_inside(Span cell)
{
    cell = span_trim(cell);
    if (span_starts(cell, "\"") &&
        closing_quote(cell.text + 1, span_end(cell)) == span_end(cell) - 1)
        return (Span){cell.text + 1, cell.length - 2};
    return cell;
}

Span remove_escapes(Span text, char escape, const char *escaped, char *room)
{
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        i += text.text[i] == escape && i + 1 < text.length && is_among(text.text[i + 1], escaped);
        room[length++] = text.text[i];
    }
    return (Span){room, length};
}

void add_escaped(Buffer *out, Span text, char escape, const char *escaped)
{
    for (size_t i = 0; i < text.length; i++) {
        if (is_among(text.text[i], escaped))
            buffer_add_char(out, escape);
        buffer_add_char(out, text.text[i]);
    }
}

Span cell_text(Span cell, char *room)
{
    Span inside = cell_inside(cell);
    bool was_quoted = inside.text > cell.text && inside.text[-1] == '"';
    bool escaped = was_quoted && span_count(inside, '"') > 0;
    return escaped ? remove_escapes(inside, '"', "\"", room) : inside;
}

void cell_add(Buffer *out, Span text, char separator)
{
    bool plain = !span_has_any(text, "\"\r\n\t") && span_count(text, separator) == 0 &&
                 span_trim(text).length == text.length && !span_starts(text, "#");
    if (separator == BLANKS)
        plain = plain && text.length > 0 && !is_among(*text.text, "([");
    if (plain) {
        buffer_add_span(out, text);
        return;
    }
    buffer_add_char(out, '"');
    add_escaped(out, text, '"', "\"");
    buffer_add_char(out, '"');
}

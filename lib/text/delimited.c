/* Comma-separated text and its kin. */
#include "text/chunk.h"
#include "text/scan.h"
#include "text/syntax.h"

static bool unclosed(const Layout *layout, Span record)
{
    Cells cells = cells_of(record, layout->separator, JOIN_NONE);
    const char *end = span_end(record);
    const char *quote = find_byte(record.text, end, '"');
    for (Span cell; quote < end && cells_next(&cells, &cell);)
        if (quote < cells.rest.text)
            quote = find_byte(cells.rest.text, end, '"');
    return cells.unclosed;
}

static void add_label(const Layout *layout, Span name, Buffer *out)
{
    (void)name;
    buffer_add_char(out, layout->separator);
}

static void add_text(const Layout *layout, Span text, Buffer *out)
{
    cell_add(out, text, layout->separator);
}

const Syntax delimited_syntax = {
    .unclosed = unclosed,
    .add_label = add_label,
    .add_text = add_text,
    .closing = "",
    .integer_suffix = "",
};

/* Comma-separated text and its kin. */
#include "text/chunk.h"
#include "text/number_locale.h"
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

static bool stands_alone(const Layout *layout, Span line)
{
    if (span_count(line, '"') % 2 != 0)
        return false;
    Cells cells = cells_of(line, layout->separator, layout->joining);
    size_t count = 0;
    bool has_number = false;
    Spelled number;
    for (Span cell; cells_next(&cells, &cell); count++)
        has_number = has_number || spelled_number(cell_inside(cell), 0, &number);
    /* Between blanks, a line of prose has many cells too. */
    bool too_many = layout->separator == BLANKS && layout->header && count > layout_width(layout);
    return has_number && !cells.unclosed && count >= layout->least_cells && !too_many;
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
    .stands_alone = stands_alone,
    .add_label = add_label,
    .add_text = add_text,
    .closing = "",
    .integer_suffix = "",
};

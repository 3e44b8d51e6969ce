/* Turns the chosen reading of a table's first lines into its layout. */
#include "base/memory.h"
#include "detect/preamble.h"
#include "text/number_locale.h"
#include "text/scan.h"

static bool set_header(const Preamble *preamble, const Reading *reading, Layout *layout,
                       Error *error)
{
    Buffer header = {0};
    if (reading->header == NO_LINE) {
        uint32_t cells = kept_shape(preamble, reading->row, reading->separator)->cells;
        for (uint32_t i = 1; i <= cells && i <= MAX_COLUMNS + 1; i++)
            buffer_printf(&header, "%.*sc%u", i > 1, &layout->separator, (unsigned)i);
    } else {
        if (reading->fit == FIT_ROW_NAMES)
            buffer_printf(&header, "\"\"%c", layout->separator);
        buffer_add_span(&header, kept_names(&preamble->lines[reading->header], layout->separator));
    }
    bool good =
        buffer_check(&header, error) &&
        layout_set_header(layout, header.length ? buffer_span(&header) : span_of(""), error);
    buffer_free(&header);
    return good;
}

/* How many cells come before the first without a name, from `from` on. */
static size_t cells_before_gap(const Layout *layout, size_t from)
{
    Cells cells = cells_of(span_of(layout->header), layout->separator, JOIN_NONE);
    size_t count = 0;
    for (Span cell; cells_next(&cells, &cell) && (count < from || cell.length > 0);)
        count++;
    return count;
}

/* Rows may leave out notes and events at their end, known by name or by the first row's gaps. */
static uint32_t least_cells(const Preamble *preamble, const Reading *reading, const Layout *layout)
{
    size_t named = layout_width(layout);
    if (reading->row == NO_LINE || reading->fit == FIT_ROW_NAMES || layout->separator == BLANKS)
        return (uint32_t)named;
    const Shape *row = kept_shape(preamble, reading->row, reading->separator);
    if (reading->header != NO_LINE)
        named = min_size(named, kept_shape(preamble, reading->header, reading->separator)->filled);
    bool ragged = row->filled < named && (reading->sound || reading->fit == FIT_EXACT);
    size_t least = ragged ? row->valued : named;
    /* Text that follows such a column, or a gap in the header, is occasional too. */
    least = min_size(least, cells_before_gap(layout, max_size(row->valued, 1)));
    for (size_t i = least; i > 1 && i >= row->valued; i--)
        if (is_occasional(span_of(layout->names.items[i - 1 - layout->row_names])))
            least = i;
    while (least > 1 && is_occasional(span_of(layout->names.items[least - 1 - layout->row_names])))
        least--;
    return (uint32_t)least;
}

/* Lines before the row may be records too: malformed ones, or ones whose values are all missing. */
static bool is_record(const Preamble *preamble, const Reading *reading, size_t line)
{
    const KeptLine *kept = &preamble->lines[line];
    bool text_first = kept->shapes[reading->separator].first == CELL_TEXT;
    if (kept->comment || table_drops(preamble, reading, line))
        return false;
    if (kept->data && (reading->header != NO_LINE || !text_first))
        return true;
    Span start = kept->record.text;
    span_skip(&start, "\"");
    if (reading->header != NO_LINE && leading_digits(start) > 0 &&
        kept->shapes[reading->separator].cells !=
            kept_shape(preamble, reading->row, reading->separator)->cells)
        return true;
    return could_precede(preamble->hints, kept->record.text,
                         preamble->lines[reading->row].record.text, SEPARATORS[reading->separator]);
}

static size_t first_record(const Preamble *preamble, const Reading *reading)
{
    if (reading->row == NO_LINE)
        return reading->header + 1;
    size_t line = reading->row;
    if (reading->header == NO_LINE) {
        while (line > 0 && is_record(preamble, reading, line - 1))
            line--;
        return line;
    }
    line = reading->header + 1;
    while (line < reading->row && !is_record(preamble, reading, line))
        line++;
    return line;
}

/* Under one word that is no wanted name, 21,5 could be one number or two. */
static bool is_undecidable(const Preamble *preamble, const Reading *reading)
{
    const Hints *hints = preamble->hints;
    if (reading->header != NO_LINE || reading->row == 0 || SEPARATORS[reading->separator] != ',' ||
        hints->separator || hints->decimal_mark || hints->no_header ||
        hints_want_position(hints, 2))
        return false;
    const KeptLine *above = &preamble->lines[reading->row - 1];
    Spelled number;
    return !above->comment && !above->data && span_count(above->record.text, ',') == 0 &&
           kept_shape(preamble, reading->row, reading->separator)->cells == 2 &&
           spelled_number(span_trim(preamble->lines[reading->row].record.text), ',', &number);
}

bool table_settle(Preamble *preamble, Reading reading, Layout *layout, Error *error)
{
    if (is_undecidable(preamble, &reading))
        return FAIL(error,
                    "%s could be one number or two; give --decimal comma or --separator comma",
                    quoted(preamble->lines[reading.row].record.text).text);
    char given = preamble->hints->decimal_mark;
    *layout = (Layout){.separator = SEPARATORS[reading.separator],
                       .decimal_mark = given,
                       .decimal_given = given != 0,
                       .joining = reading.fit == FIT_JOINED ? JOIN_TIMES : JOIN_NONE};
    if (!set_header(preamble, &reading, layout, error))
        return false;
    layout->least_cells = least_cells(preamble, &reading, layout);
    preamble->known = true;
    preamble->header = reading.header;
    preamble->first_record = first_record(preamble, &reading);

    if (reading.row == NO_LINE)
        return true;
    preamble->first_cell = kept_shape(preamble, reading.row, reading.separator)->first;
    layout_learn_mark(layout, preamble->lines[reading.row].record.text);
    return true;
}

#include "detect/table_layout.h"

#include <inttypes.h>

#include "base/memory.h"
#include "detect/settings.h"
#include "detect/words.h"
#include "text/number_locale.h"
#include "text/scan.h"

static bool set_header(const Table *table, Layout *layout, Error *error)
{
    Buffer header = {0};
    if (table->header) {
        if (table->fit == FIT_ROW_NAMES)
            buffer_printf(&header, "\"\"%c", layout->separator);
        buffer_add_span(&header, names_in(table, table->header));
    } else {
        for (uint32_t i = 1; i <= profile_in(table, table->row)->cells && i <= MAX_COLUMNS + 1; i++)
            buffer_printf(&header, "%.*sc%u", i > 1, &layout->separator, (unsigned)i);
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

static bool is_occasional(const Layout *layout, size_t position)
{
    return word_is(span_of(layout->names.items[position - 1 - layout->row_names]), WORD_OCCASIONAL);
}

/* Rows may leave out notes and events at their end, known by name or by the first row's gaps. */
static size_t least_cells(const Table *table, const Layout *layout)
{
    size_t named = layout_width(layout);
    if (!table->row || table->fit == FIT_ROW_NAMES || layout->separator == BLANKS)
        return named;
    const LineProfile *row = profile_in(table, table->row);
    if (table->header)
        named = min_size(named, profile_in(table, table->header)->filled);
    bool ragged = row->filled < named && (table->sound || table->fit == FIT_EXACT);
    size_t least = ragged ? row->valued : named;
    /* Text that follows such a column, or a gap in the header, is occasional too. */
    least = min_size(least, cells_before_gap(layout, max_size(row->valued, 1)));
    for (size_t i = least; i > 1 && i >= row->valued; i--)
        if (is_occasional(layout, i))
            least = i;
    while (least > 1 && is_occasional(layout, least))
        least--;
    return least;
}

static bool is_record(const Table *table, const KeptLine *line)
{
    const LineProfile *profile = profile_in(table, line);
    if (line->comment || settings_include(table, line))
        return false;
    if (line->data && (table->header || profile->first != CELL_TEXT))
        return true;
    Span start = line->record.text;
    span_skip(&start, "\"");
    bool misfit = profile->cells != profile_in(table, table->row)->cells;
    return (table->header && leading_digits(start) > 0 && misfit) || is_like_row(table, line);
}

const KeptLine *table_first_record(const Table *table)
{
    const KeptLine *line = table->header ? table->header + 1 : table->row;
    while (!table->header && line > table->lines && is_record(table, line - 1))
        line--;
    while (table->header && table->row && line < table->row && !is_record(table, line))
        line++;
    return line;
}

void layout_learn_mark(Layout *layout, Span row)
{
    char likely;
    if (layout->decimal_given)
        return;
    Cells cells = layout_cells(layout, row);
    layout->decimal_mark = cells_decimal_mark(cells, &likely);
    /* 1,234.5 says all that --decimal would, unless another number has the marks swapped. */
    bool both_marks = false;
    for (Span cell; cells_next(&cells, &cell);) {
        Span text = span_trim(cell_inside(cell));
        LocaleNumber number;
        if (!locale_number(text, 0, &number) || !number.mark || number.doubtful)
            continue;
        if (number.mark != layout->decimal_mark)
            return;
        both_marks |= span_count(text, '.') > 0 && span_count(text, ',') > 0;
    }
    layout->decimal_given = both_marks;
}

/* Under one word that is no wanted name, 21,5 could be one number or two. */
static bool is_undecidable(const Table *table)
{
    const Hints *hints = table->hints;
    if (table->header || table->row == table->lines || table->separator != ',' ||
        hints->separator || hints->decimal_mark || hints->no_header ||
        hints_want_position(hints, 2, UINT64_MAX))
        return false;
    const KeptLine *above = table->row - 1;
    LocaleNumber number;
    return !above->comment && !above->data && span_count(above->record.text, ',') == 0 &&
           profile_in(table, table->row)->cells == 2 &&
           locale_number(span_trim(table->row->record.text), ',', &number);
}

/* A header on two lines between blanks has gaps in the upper one, so its names would slip. */
static bool check_alignment(const Table *table, Error *error)
{
    if (!table->header || !table->row || table->fit != FIT_NONE || table->separator != BLANKS ||
        table->hints->header_line)
        return true;
    uint32_t cells = profile_in(table, table->row)->cells;
    for (const KeptLine *line = table->header + 1; line < table->row; line++)
        if (!line->data && !line->comment && profile_in(table, line)->cells == cells)
            return FAIL(error,
                        "the row has %u cells, which fit the names of line %" PRIu64
                        ", not those of line %" PRIu64 "; give --header %" PRIu64
                        ", and a column's name on that line or its number",
                        (unsigned)cells, line->record.line, table->header->record.line,
                        line->record.line);
    return true;
}

bool table_layout(const Table *table, Layout *layout, Error *error)
{
    if (!check_alignment(table, error))
        return false;
    if (is_undecidable(table))
        return FAIL(error,
                    "%s could be one number or two; give --decimal comma or --separator comma",
                    quoted(table->row->record.text).text);
    *layout = (Layout){.separator = table->separator,
                       .decimal_mark = table->hints->decimal_mark,
                       .decimal_given = table->hints->decimal_mark != 0,
                       .joining = table->fit == FIT_JOINED ? JOIN_TIMES : JOIN_NONE};
    if (!set_header(table, layout, error))
        return false;
    layout->least_cells = (uint32_t)least_cells(table, layout);
    if (table->row)
        layout_learn_mark(layout, table->row->record.text);
    return true;
}

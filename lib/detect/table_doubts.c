/* "Firmware,1.2" has the form of a row with a key. Without a wanted name, only its words tell. */
#include "detect/preamble.h"
#include "text/scan.h"

/* Settings are seldom repeated, and keys soon are. */
enum { ROWS_THAT_SHOW_A_KEY = 3 };

static bool wants_only_text(const Hints *hints, Span names, Span row, char separator)
{
    Cells above = cells_of(names, separator, JOIN_NONE);
    Cells below = cells_of(row, separator, JOIN_NONE);
    bool any = false;
    Span cell;
    for (uint64_t position = 1; cells_next(&below, &cell); position++) {
        Span name;
        bool named = cells_next(&above, &name) && hints_name_wanted(hints, cell_inside(name), 0);
        if (!named && !hints_want_just(hints, position))
            continue;
        if (cell_kind(hints, cell) != CELL_TEXT)
            return false;
        any |= position > 1;
    }
    return any;
}

static Span first_cell(const KeptLine *line, char separator)
{
    Cells cells = cells_of(line->record.text, separator, JOIN_NONE);
    Span cell = {"", 0};
    cells_next(&cells, &cell);
    return cell;
}

static bool is_among_settings(const Preamble *preamble, const Reading *reading)
{
    char separator = SEPARATORS[reading->separator];
    Span key = first_cell(&preamble->lines[reading->row], separator);
    size_t repeats = 0;
    bool opened = false;
    for (size_t line = 0; line <= reading->row; line++) {
        const KeptLine *kept = &preamble->lines[line];
        const Shape *shape = &kept->shapes[reading->separator];
        /* A header such as "station,value" vouches for the rows under it. */
        if (line == reading->header && shape->heading && shape_values(shape) == 0)
            return false;
        opened |= shape->property && !kept->comment && line != reading->header;
        repeats += span_equal(first_cell(kept, separator), key);
    }
    return opened && repeats < ROWS_THAT_SHOW_A_KEY;
}

/* Weather services put the site's one row above the real table. A track has no time zone. */
static bool describes_site(Span names, char separator)
{
    static const char *const heights[] = {"elevation", NULL};
    static const char *const zones[] = {"timezone", "time zone", NULL};
    bool height = false;
    bool zone = false;
    Cells cells = cells_of(names, separator, JOIN_NONE);
    for (Span cell; cells_next(&cells, &cell);) {
        height |= is_one_of(cell_inside(cell), heights);
        zone |= is_one_of(cell_inside(cell), zones);
    }
    return height && zone;
}

bool table_doubts(const Preamble *preamble, const Reading *reading)
{
    const Hints *hints = preamble->hints;
    const KeptLine *row = &preamble->lines[reading->row];
    char separator = SEPARATORS[reading->separator];
    if (hints->no_header || hints->header_line)
        return false;
    bool headed = reading->header != NO_LINE;
    Span names = headed ? kept_names(&preamble->lines[reading->header], separator) : span_of("");
    bool named = headed && kept_shape(preamble, reading->header, reading->separator)->matches > 0;
    if (headed && !named && reading->row == reading->header + 1 && describes_site(names, separator))
        return true;
    if (row->shapes[reading->separator].first != CELL_TEXT)
        return false;
    return (!named && is_among_settings(preamble, reading)) ||
           (separator != BLANKS && reading->fit != FIT_ROW_NAMES &&
            wants_only_text(hints, names, row->record.text, separator));
}

bool table_drops(const Preamble *preamble, const Reading *reading, size_t line)
{
    const KeptLine *kept = &preamble->lines[line];
    const Shape *shape = &kept->shapes[reading->separator];
    if (shape->first != CELL_TEXT || !is_setting_before(preamble, line, reading))
        return false;
    if (reading->header == NO_LINE || shape->property)
        return true;
    /* Under the real header it is a row after all: some keys are numbers, and some are not. */
    const KeptLine *header = &preamble->lines[reading->header];
    char separator = SEPARATORS[reading->separator];
    return header->shapes[reading->separator].property ||
           wants_only_text(preamble->hints, kept_names(header, separator), kept->record.text,
                           separator);
}

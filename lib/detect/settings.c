#include "detect/settings.h"

#include "detect/words.h"
#include "text/scan.h"

/* Settings are seldom repeated, and keys soon are. */
enum { ROWS_THAT_SHOW_A_KEY = 3 };

static Cells header_cells(const Table *table)
{
    Span names = table->header ? names_in(table, table->header) : span_of("");
    return cells_of(names, table->separator, JOIN_NONE);
}

static bool wants_only_text(const Table *table, const KeptLine *line)
{
    Cells above = header_cells(table);
    Cells below = cells_of(line->record.text, table->separator, JOIN_NONE);
    bool any = false;
    Span name, cell;
    for (uint64_t position = 1; cells_next(&below, &cell); position++) {
        bool named =
            cells_next(&above, &name) && hints_name_wanted(table->hints, cell_inside(name), 0);
        if (!named && !hints_want_position(table->hints, position, position))
            continue;
        if (cell_kind(table->hints, cell) != CELL_TEXT)
            return false;
        any |= position > 1;
    }
    return any;
}

static bool is_among_settings(const Table *table)
{
    /* A header such as "station,value" vouches for the rows under it. */
    const LineProfile *header = profile_in(table, table->header);
    if (header->heading && header->values == 0)
        return false;
    Span key = cells_first(cells_of(table->row->record.text, table->separator, JOIN_NONE));
    size_t repeats = 0;
    bool opened = false;
    for (const KeptLine *line = table->lines; line <= table->row; line++) {
        Cells cells = cells_of(line->record.text, table->separator, JOIN_NONE);
        opened |= profile_in(table, line)->property && !line->comment && line != table->header;
        repeats += span_equal(cells_first(cells), key);
    }
    return opened && repeats < ROWS_THAT_SHOW_A_KEY;
}

static bool header_has(const Table *table, WordRole role)
{
    Cells cells = header_cells(table);
    for (Span cell; cells_next(&cells, &cell);)
        if (word_is(cell_inside(cell), role))
            return true;
    return false;
}

bool settings_suspect(const Table *table)
{
    if (table->hints->no_header || table->hints->header_line)
        return false;
    bool named = profile_in(table, table->header)->matches > 0;
    /* Weather services put the site's one row above the real table. A track has no time zone. */
    if (!named && header_has(table, WORD_HEIGHT) && header_has(table, WORD_ZONE) &&
        table->row == table->header + 1)
        return true;
    return profile_in(table, table->row)->first == CELL_TEXT &&
           ((!named && is_among_settings(table)) ||
            (table->separator != BLANKS && table->fit != FIT_ROW_NAMES &&
             wants_only_text(table, table->row) && !has_plant_rows(table)));
}

bool settings_include(const Table *table, const KeptLine *line)
{
    if (profile_in(table, line)->first != CELL_TEXT || !is_setting_in(table, line))
        return false;
    /* Under the real header it is a row after all: some keys are numbers, and some are not. */
    return !table->header || profile_in(table, line)->property ||
           profile_in(table, table->header)->property || wants_only_text(table, line);
}

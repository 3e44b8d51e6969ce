#include "detect/table.h"

#include "base/memory.h"
#include "text/number_locale.h"
#include "text/scan.h"

/* What speaks for a candidate. Each choice names its criteria, from the weightiest down. */
enum { MOST_CRITERIA = 7 };
typedef struct {
    int64_t by[MOST_CRITERIA];
} Merit;

static const Merit NO_CANDIDATE = {{-1}};

static bool outranks(Merit one, Merit other)
{
    for (size_t i = 0; i < MOST_CRITERIA; i++)
        if (one.by[i] != other.by[i])
            return one.by[i] > other.by[i];
    return false;
}

bool is_like_row(const Table *table, const KeptLine *line)
{
    Cells above = cells_of(line->record.text, table->separator, JOIN_TIMES);
    Cells below = cells_of(table->row->record.text, table->separator, JOIN_TIMES);
    Span upper;
    for (Span lower; cells_next(&below, &lower);) {
        if (!cells_next(&above, &upper))
            return false;
        CellKind kind = cell_kind(table->hints, lower);
        if (is_value(kind) && cell_kind(table->hints, upper) == CELL_TEXT &&
            !(kind == CELL_MISSING && is_plant_value(upper)))
            return false;
    }
    return !cells_next(&above, &upper);
}

bool has_plant_rows(const Table *table)
{
    uint32_t count = profile_in(table, table->row)->plant_values;
    return count > 0 && profile_in(table, table->header)->matches > 0 &&
           table->row - 1 > table->header &&
           profile_in(table, table->row - 1)->plant_values == count;
}

static bool is_numbered(const KeptLine *row, char number, char separator)
{
    return span_starts(row->record.text, (char[]){number, separator, '\0'});
}

/*
 * R leaves its row names out of the header. Without quotes they could be a fault, so it takes a
 * wanted name and, but for R's own blanks, a second row to bear them out.
 */
static bool has_row_names(const Table *table, const KeptLine *line)
{
    const LineProfile *header = profile_in(table, line), *row = profile_in(table, table->row);
    if (line->comment || row->filled != header->cells + 1)
        return false;
    if (span_starts(line->record.text, "\"") && span_starts(table->row->record.text, "\""))
        return header->cells > 1 || header->matches > 0 || row->first == CELL_NUMBER;
    bool decimal_comma = header->cells == 1 && table->separator == ',';
    if (header->matches == 0 || decimal_comma || hints_want_position(table->hints, 1, UINT64_MAX))
        return false;
    if (table->separator == BLANKS)
        return is_numbered(table->row, '1', BLANKS);
    return is_numbered(table->row, '2', table->separator) &&
           is_numbered(table->row - 1, '1', table->separator) &&
           profile_in(table, table->row - 1)->cells == row->cells;
}

static HeaderFit fit_under(const Table *table, const KeptLine *line)
{
    const LineProfile *header = profile_in(table, line), *row = profile_in(table, table->row);
    bool blanks = table->separator == BLANKS;
    if (row->filled <= header->cells &&
        row->cells >= (blanks ? header->filled : max_size(header->regular, 1)))
        return FIT_EXACT;
    if (row->joined_cells == header->cells)
        return FIT_JOINED;
    if (has_row_names(table, line))
        return FIT_ROW_NAMES;
    /* Between blanks, nothing shows which cells a short row lacks. */
    if (row->cells < header->cells && !blanks && (header->matches > 0 || !line->comment))
        return FIT_SHORT;
    return FIT_NONE;
}

static bool may_be_header(const Table *table, const KeptLine *line, HeaderFit fit)
{
    const LineProfile *profile = profile_in(table, line);
    /* Bare names just above a row that is too long: more likely a fault than a title. */
    bool outgrown = !line->comment && table->separator != BLANKS && profile->filled > 1 &&
                    profile->values == 0 && span_count(line->record.text, ' ') == 0;
    if (line->data || profile->setting || profile->filled == 0 ||
        (fit == FIT_NONE && profile->matches == 0 && !outgrown))
        return false;
    return profile->matches > 0 || profile->heading || profile->values == 0 ||
           (!line->comment && profile->kinds[CELL_TEXT] > 0 && !is_like_row(table, line));
}

/* Of equals in a run, the first has the names and the others have units. */
static void find_header(Table *table)
{
    enum { WANTED_NAMES, SETTINGS_ABOVE, NO_TITLE, FIT, NO_COMMENT, HEADING, FULLNESS };
    Merit best = NO_CANDIDATE;
    bool in_run = false;
    int64_t settings = 0;
    for (const KeptLine *line = table->lines; line < table->row; line++) {
        const LineProfile *profile = profile_in(table, line);
        HeaderFit fit = fit_under(table, line);
        settings += is_setting_in(table, line) ||
                    (settings > 0 && profile->first == CELL_TEXT && profile->valued > 0);
        Merit merit = {{[WANTED_NAMES] = profile->matches,
                        [SETTINGS_ABOVE] = settings,
                        [NO_TITLE] = settings > 0 && profile->filled > 1,
                        [FIT] = fit,
                        [NO_COMMENT] = names_in(table, line).text == line->record.text.text,
                        [HEADING] = settings > 0 && profile->heading,
                        [FULLNESS] = profile->cells - profile->kinds[CELL_EMPTY]}};
        bool wins =
            in_run && profile->matches == 0 ? outranks(merit, best) : !outranks(best, merit);
        if (wins && may_be_header(table, line, fit)) {
            best = merit;
            table->header = line;
            table->fit = fit;
            in_run = true;
        } else if (fit != table->fit) {
            in_run = false;
        }
    }
}

/* A row of mostly text is data if the line before it is just like it. */
static bool repeats_pattern(const Table *table)
{
    const KeptLine *row = table->row;
    return row > table->lines && !row[-1].comment &&
           profile_in(table, row - 1)->kinds[CELL_NUMBER] > 0 && is_like_row(table, row - 1);
}

/* The first row is the first line with a number, a time or a missing value that is no setting. */
static bool is_data_under(const Table *table, const LineProfile *row, const LineProfile *header)
{
    if (row->setting || (row->matches > header->matches && row->first == CELL_TEXT))
        return false;
    /* A word where the time belongs starts a row of units or heights, though they be numbers. */
    if (header->timed && row->wordy_first && !repeats_pattern(table))
        return false;
    bool only_key = row->kinds[CELL_TEXT] == (row->first == CELL_TEXT);
    return row->values > 0 || has_plant_rows(table) || (row->kinds[CELL_MISSING] > 0 && only_key);
}

/* A line of numbers is itself a header if it has a wanted name or starts with a heading. */
static bool is_data_alone(const Table *table, const LineProfile *row)
{
    bool no_header = table->hints->no_header, blanks = table->separator == BLANKS;
    uint32_t texts = row->kinds[CELL_TEXT];
    uint32_t readings = row->kinds[CELL_NUMBER] + row->kinds[CELL_MISSING];
    if (row->setting || row->mixed || (!no_header && (row->matches > 0 || row->heading)))
        return false;
    if (row->first == CELL_TIME && row->cells > 1)
        return readings > 0 || (texts == 0 && !blanks);
    bool wordy = texts > readings + row->kinds[CELL_TIME] ||
                 (blanks && row->first == CELL_TEXT && texts > 1);
    return readings > 0 && (!wordy || no_header || repeats_pattern(table));
}

static void examine(Table *table)
{
    if (table->hints->header_line) {
        table->header = table->lines;
        table->fit = fit_under(table, table->header);
    } else if (!table->hints->no_header) {
        find_header(table);
    }
    const LineProfile *header = profile_in(table, table->header);
    const LineProfile *row = profile_in(table, table->row);
    const LineProfile *above = profile_in(table, table->row - (table->row > table->lines));
    /* "Serial:,," with "1234,," on the next line, as a spreadsheet pads them. */
    if (above->setting && above->filled == 1 && row->filled == 1 && row->cells > 1)
        return;
    table->data = table->header ? table->header < table->row && is_data_under(table, row, header)
                                : is_data_alone(table, row);
    table->sound = (!table->header || table->fit != FIT_NONE) && row->cells >= header->reach &&
                   (header->matches > 0 || hints_allow_unnamed(table->hints, row->cells));
}

/* A single column is echoed with commas unless its values have them. */
static int single_column_preference(Span line, char separator)
{
    LocaleNumber number;
    /* With tabs, 1,234 is asked about; with semicolons it would be taken for a decimal. */
    bool doubtful = locale_number(line, 0, &number) && number.doubtful;
    return separator == ',' ? 2 : separator == (doubtful ? '\t' : ';');
}

static Merit separator_merit(const Table *table)
{
    enum { WANTED_NAMES, FIT, DATA, FEW_TEXTS, NO_DECIMAL_MARK, DIVIDES, PREFERENCE };
    const LineProfile *header = profile_in(table, table->header);
    const LineProfile *row = profile_in(table, table->row);
    Span line = span_trim(table->row->record.text);
    bool single = row->cells == 1 && header->cells <= 1;
    bool divisible = span_has_any(line, row->first == CELL_NUMBER ? "," : SEPARATORS);
    if (single && divisible && row->first != CELL_NUMBER && !table->hints->separator)
        return NO_CANDIDATE;
    bool commas_decimal = table->hints->decimal_mark == ',';
    bool convincing = single ? !divisible || header->matches > 0 || commas_decimal
                             : !(table->separator == BLANKS && row->mixed) &&
                                   (row->cells > 1 || table->fit == FIT_EXACT);
    return (Merit){{[WANTED_NAMES] = (int64_t)max_size(header->matches, row->matches),
                    [FIT] = convincing ? table->fit : FIT_NONE,
                    [DATA] = table->data,
                    [FEW_TEXTS] = -(int64_t)row->kinds[CELL_TEXT],
                    [NO_DECIMAL_MARK] = !commas_decimal || table->separator != ',',
                    [DIVIDES] = !single,
                    [PREFERENCE] = single ? single_column_preference(line, table->separator) : 0}};
}

Table table_find(const Hints *hints, const KeptLine *lines, const KeptLine *row)
{
    Table best = {0};
    Merit best_merit = NO_CANDIDATE;
    for (size_t cut = 0; cut < SEPARATOR_COUNT; cut++) {
        if (hints->separator && hints->separator != SEPARATORS[cut])
            continue;
        Table table = {hints, lines, .row = row, .separator = SEPARATORS[cut], .cut = cut};
        examine(&table);
        Merit merit = separator_merit(&table);
        if (outranks(merit, best_merit)) {
            best = table;
            best_merit = merit;
        }
    }
    return best;
}

Table table_find_in_words(const Hints *hints, const KeptLine *lines, size_t count)
{
    enum { WANTED_NAMES, NO_SETTING, DIVIDES, DIVIDES_CLEANLY, SINGLE_WITH_COMMAS };
    Table best = {0};
    Merit best_merit = NO_CANDIDATE;
    for (const KeptLine *line = lines; line < lines + (hints->header_line ? 1 : count); line++) {
        for (size_t cut = 0; cut < SEPARATOR_COUNT; cut++) {
            const LineProfile *profile = &line->profiles[cut];
            char separator = SEPARATORS[cut];
            bool comment = line->comment && !hints->header_line;
            if ((hints->separator && hints->separator != separator) ||
                (comment && (profile->matches == 0 || hints->no_header)))
                continue;
            Merit merit = {{[WANTED_NAMES] = profile->matches,
                            [NO_SETTING] = !profile->setting,
                            [DIVIDES] = profile->cells > 1 && separator != BLANKS,
                            [DIVIDES_CLEANLY] = profile->filled > 1 && !profile->mixed,
                            [SINGLE_WITH_COMMAS] = profile->cells <= 1 && separator == ','}};
            if (outranks(merit, best_merit)) {
                best = (Table){hints, lines, .separator = separator, .cut = cut, .fit = FIT_EXACT};
                *(hints->no_header ? &best.row : &best.header) = line;
                best_merit = merit;
            }
        }
    }
    return best;
}

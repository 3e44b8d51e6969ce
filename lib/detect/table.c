/* Decides whether a line is a table's first row, at which separator, and under which header. */
#include "base/memory.h"
#include "detect/preamble.h"
#include "text/number_locale.h"
#include "text/scan.h"

/* Reasons are appended from the weightiest down, so that comparing ranks compares them in turn. */
static uint64_t then(uint64_t rank, uint64_t reason, int bits)
{
    return rank << bits | min_size(reason, ((size_t)1 << bits) - 1);
}

static bool is_numbered(const KeptLine *row, char number, size_t separator)
{
    return span_starts(row->record.text, (char[]){number, SEPARATORS[separator], '\0'});
}

/*
 * R leaves its row names out of the header. Without quotes they could be a fault, so it takes a
 * wanted name and, but for R's own blanks, a second row to bear them out.
 */
static bool has_row_names(const Hints *hints, const KeptLine *line, const KeptLine *row,
                          size_t separator)
{
    const Shape *header = &line->shapes[separator];
    const Shape *shape = &row->shapes[separator];
    if (line->comment || shape->filled != header->cells + 1)
        return false;
    if (span_starts(line->record.text, "\"") && span_starts(row->record.text, "\""))
        return header->cells > 1 || header->matches > 0 || shape->first == CELL_NUMBER;
    bool decimal_comma = header->cells == 1 && SEPARATORS[separator] == ',';
    if (header->matches == 0 || decimal_comma || hints_want_position(hints, 1))
        return false;
    if (SEPARATORS[separator] == BLANKS)
        return is_numbered(row, '1', separator);
    return is_numbered(row, '2', separator) && is_numbered(row - 1, '1', separator) &&
           row[-1].shapes[separator].cells == shape->cells;
}

static Fit fit_under(const Preamble *preamble, const KeptLine *line, const Reading *reading)
{
    size_t separator = reading->separator;
    const Shape *row = kept_shape(preamble, reading->row, separator);
    const Shape *header = &line->shapes[separator];
    bool blanks = SEPARATORS[separator] == BLANKS;
    if (row->filled <= header->cells &&
        row->cells >= (blanks ? header->filled : max_size(header->regular, 1)))
        return FIT_EXACT;
    if (row->joined_cells == header->cells)
        return FIT_JOINED;
    if (has_row_names(preamble->hints, line, &preamble->lines[reading->row], separator))
        return FIT_ROW_NAMES;
    /* Between blanks, nothing shows which cells a short row lacks. */
    if (row->cells < header->cells && !blanks && (header->matches > 0 || !line->comment))
        return FIT_SHORT;
    return FIT_NONE;
}

static bool may_be_header(const Preamble *preamble, size_t line, size_t row, size_t separator)
{
    const KeptLine *kept = &preamble->lines[line];
    const Shape *shape = &kept->shapes[separator];
    if (kept->data || shape->setting || shape->filled == 0)
        return false;
    if (shape->matches > 0 || shape->heading || shape_values(shape) == 0)
        return true;
    return !kept->comment && shape->kinds[CELL_TEXT] > 0 &&
           !could_precede(preamble->hints, kept->record.text, preamble->lines[row].record.text,
                          SEPARATORS[separator]);
}

/* Bare names just above a row that is too long: more likely a fault than a title. */
static bool is_outgrown_header(const Preamble *preamble, size_t line, size_t separator)
{
    const KeptLine *kept = &preamble->lines[line];
    const Shape *shape = &kept->shapes[separator];
    return !kept->comment && SEPARATORS[separator] != BLANKS && shape->filled > 1 &&
           shape_values(shape) == 0 && span_count(kept->record.text, ' ') == 0;
}

/*
 * The line that names the most wanted columns, then the one that is past the settings, fits best,
 * is no comment and is fullest. Of equals in a run the first has the names and the others units.
 */
static void find_header(const Preamble *preamble, Reading *reading)
{
    uint64_t best = 0;
    bool in_run = false;
    size_t settings = 0;
    for (size_t line = 0; line < reading->row; line++) {
        const KeptLine *kept = &preamble->lines[line];
        const Shape *shape = &kept->shapes[reading->separator];
        Fit fit = fit_under(preamble, kept, reading);
        bool candidate = (fit != FIT_NONE || shape->matches > 0 ||
                          is_outgrown_header(preamble, line, reading->separator)) &&
                         may_be_header(preamble, line, reading->row, reading->separator);
        bool bare = kept_names(kept, SEPARATORS[reading->separator]).text == kept->record.text.text;
        settings += is_setting_before(preamble, line, reading) ||
                    (settings > 0 && shape->first == CELL_TEXT && shape->valued > 0);
        uint64_t rank = then(then(1, shape->matches, 8), settings, 10);
        rank = then(then(rank, settings > 0 && shape->filled > 1, 1), fit, 3);
        rank = then(then(rank, bare, 1), settings > 0 && shape->heading, 1);
        rank = then(rank, shape->cells - shape->kinds[CELL_EMPTY], 16);
        if (candidate && (rank > best || (rank == best && (!in_run || shape->matches > 0)))) {
            best = rank;
            reading->header = line;
            reading->fit = fit;
            in_run = true;
        } else if (fit != reading->fit) {
            in_run = false;
        }
    }
}

static bool is_data_under(const Shape *row, const Shape *header)
{
    if (row->setting || (row->matches > header->matches && row->first == CELL_TEXT))
        return false;
    bool only_key = row->kinds[CELL_TEXT] == (row->first == CELL_TEXT);
    return shape_values(row) > 0 || (row->kinds[CELL_MISSING] > 0 && only_key);
}

/* A row of mostly text is data if the line before it is just like it. */
static bool repeats_pattern(const Preamble *preamble, size_t line, size_t separator)
{
    const KeptLine *row = &preamble->lines[line];
    return line > 0 && !row[-1].comment && row[-1].shapes[separator].kinds[CELL_NUMBER] > 0 &&
           could_precede(preamble->hints, row[-1].record.text, row->record.text,
                         SEPARATORS[separator]);
}

static bool is_data_alone(const Preamble *preamble, size_t line, size_t separator)
{
    const Hints *hints = preamble->hints;
    const Shape *row = kept_shape(preamble, line, separator);
    bool blanks = SEPARATORS[separator] == BLANKS;
    uint32_t texts = row->kinds[CELL_TEXT];
    uint32_t readings = row->kinds[CELL_NUMBER] + row->kinds[CELL_MISSING];
    if (row->setting || row->mixed || (!hints->no_header && (row->matches > 0 || row->heading)))
        return false;
    if (row->first == CELL_TIME && row->cells > 1)
        return readings > 0 || (texts == 0 && !blanks);
    bool wordy = texts > readings + row->kinds[CELL_TIME] ||
                 (blanks && row->first == CELL_TEXT && texts > 1);
    return readings > 0 &&
           (!wordy || hints->no_header || repeats_pattern(preamble, line, separator));
}

/* "Serial:,," with "1234,," on the next line, as a spreadsheet pads them. */
static bool ends_setting(const Preamble *preamble, size_t line, size_t separator)
{
    const Shape *row = kept_shape(preamble, line, separator);
    const Shape *above = line > 0 ? kept_shape(preamble, line - 1, separator) : row;
    return above->setting && above->filled == 1 && row->filled == 1 && row->cells > 1;
}

static Reading read_at(const Preamble *preamble, size_t line, size_t separator)
{
    const Hints *hints = preamble->hints;
    const Shape *row = kept_shape(preamble, line, separator);
    Reading reading = {.row = line, .header = NO_LINE, .separator = separator};
    if (hints->header_line) {
        reading.header = 0;
        reading.fit = fit_under(preamble, &preamble->lines[0], &reading);
    } else if (!hints->no_header) {
        find_header(preamble, &reading);
    }
    if (ends_setting(preamble, line, separator))
        return reading;
    if (reading.header == NO_LINE) {
        reading.data = is_data_alone(preamble, line, separator);
        reading.sound = hints_allow_unnamed(hints, row->cells);
        return reading;
    }
    const Shape *header = kept_shape(preamble, reading.header, separator);
    /* A word where the time belongs starts a row of units or heights, though they be numbers. */
    bool units = header->timed && row->wordy_first && !repeats_pattern(preamble, line, separator);
    reading.data = reading.header < line && !units && is_data_under(row, header);
    reading.sound = reading.fit != FIT_NONE && row->cells >= header->reach &&
                    (header->matches > 0 || hints_allow_unnamed(hints, row->cells));
    return reading;
}

/* A single column is echoed with commas unless its values have them. */
static uint64_t single_column_preference(Span line, char separator)
{
    Spelled number;
    /* With tabs, 1,234 is asked about; with semicolons it would be taken for a decimal. */
    bool doubtful = spelled_number(span_trim(line), 0, &number) && number.doubtful;
    return separator == ',' ? 3 : separator == (doubtful ? '\t' : ';') ? 2 : 0;
}

static uint64_t rank_reading(const Preamble *preamble, const Reading *reading)
{
    const Shape *row = kept_shape(preamble, reading->row, reading->separator);
    Span line = preamble->lines[reading->row].record.text;
    char separator = SEPARATORS[reading->separator];
    const Shape none = {0};
    const Shape *header = reading->header == NO_LINE
                              ? &none
                              : kept_shape(preamble, reading->header, reading->separator);
    bool single = row->cells == 1 && header->cells <= 1;
    bool divisible = span_has_any(span_trim(line), row->first == CELL_NUMBER ? "," : SEPARATORS);
    if (single && divisible && row->first != CELL_NUMBER && !preamble->hints->separator)
        return 0;
    bool commas_decimal = preamble->hints->decimal_mark == ',';
    bool convincing = single ? !divisible || header->matches > 0 || commas_decimal
                             : !(separator == BLANKS && row->mixed) &&
                                   (row->cells > 1 || reading->fit == FIT_EXACT);
    uint64_t rank = then(then(1, max_size(header->matches, row->matches), 8),
                         convincing ? reading->fit : FIT_NONE, 3);
    rank = then(rank, reading->data, 1);
    rank = then(rank, 0xffff - min_size(row->kinds[CELL_TEXT], 0xffff), 16);
    rank = then(then(rank, !commas_decimal || separator != ',', 1), !single, 1);
    return then(rank, single ? single_column_preference(line, separator) : 0, 2);
}

static bool is_allowed(const Preamble *preamble, size_t separator)
{
    return !preamble->hints->separator || preamble->hints->separator == SEPARATORS[separator];
}

Reading table_read(const Preamble *preamble, size_t row)
{
    Reading best = {0};
    uint64_t best_rank = 0;
    for (size_t separator = 0; separator < SEPARATOR_COUNT; separator++) {
        if (!is_allowed(preamble, separator))
            continue;
        Reading reading = read_at(preamble, row, separator);
        uint64_t rank = rank_reading(preamble, &reading);
        if (rank > best_rank) {
            best = reading;
            best_rank = rank;
        }
    }
    return best;
}

Reading table_read_all_text(const Preamble *preamble)
{
    const Hints *hints = preamble->hints;
    Reading best = {.row = NO_LINE, .header = NO_LINE, .fit = FIT_EXACT};
    uint64_t best_rank = 0;
    for (size_t line = 0; line < (hints->header_line ? 1 : preamble->count); line++) {
        for (size_t separator = 0; separator < SEPARATOR_COUNT; separator++) {
            const Shape *shape = kept_shape(preamble, line, separator);
            bool comment = preamble->lines[line].comment && !hints->header_line;
            bool divided = shape->cells > 1;
            if (!is_allowed(preamble, separator) ||
                (comment && (shape->matches == 0 || hints->no_header)))
                continue;
            uint64_t rank = then(then(then(1, shape->matches, 8), !shape->setting, 1),
                                 divided && SEPARATORS[separator] != BLANKS, 1);
            rank = then(then(rank, shape->filled > 1 && !shape->mixed, 1),
                        !divided && SEPARATORS[separator] == ',', 1);
            if (rank > best_rank) {
                *(hints->no_header ? &best.row : &best.header) = line;
                best.separator = separator;
                best_rank = rank;
            }
        }
    }
    return best;
}

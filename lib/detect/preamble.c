#include "detect/preamble.h"

#include "base/memory.h"
#include "text/scan.h"

enum {
    MOST_LINES = 1000,
    MOST_BYTES = 4 * MAX_RECORD_BYTES,
    /*
     * Rows that lack the wanted columns would end the run, so a few more are read in case the
     * real table is still to come. Those with a time are likeliest to be real, and count most.
     */
    PATIENCE = 100,
    TEXT_ROW_COST = 1,
    VALUE_ROW_COST = 5,
    TIMED_ROW_COST = 20,
};

void preamble_free(Preamble *preamble)
{
    for (size_t i = 0; i < preamble->count; i++)
        free(preamble->lines[i].bytes);
    free(preamble->lines);
    preamble->lines = NULL;
    preamble->count = preamble->capacity = preamble->bytes = 0;
}

static bool keep(Preamble *preamble, Record line, Error *error)
{
    if (preamble->count == preamble->capacity) {
        size_t capacity = max_size(2 * preamble->capacity, 4);
        KeptLine *lines = allocate(capacity, sizeof *lines, error);
        if (!lines)
            return false;
        for (size_t i = 0; i < preamble->count; i++)
            lines[i] = preamble->lines[i];
        free(preamble->lines);
        preamble->lines = lines;
        preamble->capacity = capacity;
    }
    char *bytes = copy_text(line.text, error);
    if (!bytes)
        return false;
    KeptLine *kept = &preamble->lines[preamble->count++];
    *kept = (KeptLine){.bytes = bytes,
                       .record = {{bytes, line.text.length}, line.line},
                       .comment = is_comment(line.text)};
    for (size_t i = 0; i < SEPARATOR_COUNT; i++)
        kept->shapes[i] =
            shape_of(preamble->hints, uncommented(line.text, SEPARATORS[i]), SEPARATORS[i]);
    preamble->bytes += line.text.length;
    return true;
}

typedef struct {
    const Hints *hints;
    TextList names;
    size_t bytes;
    bool wanted;
    bool failed;
    Error *error;
} Survey;

static void note_name(void *context, Span name, Span value, PartKind kind)
{

    Survey *survey = context;
    if (kind == PART_CONTAINER || survey->failed || name.length > MAX_NAME_BYTES)
        return;
    survey->wanted |= hints_name_wanted(survey->hints, name, MAX_COLUMNS) &&
                      cell_kind(survey->hints, value) != CELL_TEXT && value.length > 0;
    survey->bytes += name.length;
    if (survey->names.count < MAX_COLUMNS && survey->bytes <= MAX_RECORD_BYTES)
        survey->failed = !text_list_add(&survey->names, name, survey->error);
}

/* Settles on `format` if the last line is surely in it, or if `anyway`. */
static bool try_named(Preamble *preamble, TextFormat format, bool anyway, Layout *layout,
                      Error *error)
{
    const Syntax *syntax = syntax_of(format);
    Span line = preamble->lines[preamble->count - 1].record.text;
    Survey survey = {.hints = preamble->hints, .error = error};
    Walk walk = {.visit = note_name, .context = &survey};
    Error malformed;
    bool whole = syntax_walk(syntax, line, &walk, &malformed);
    walk_free(&walk);
    Likeness likeness = whole ? walk.likeness : LIKENESS_NONE;
    if (likeness >= LIKENESS_LIKELY || (syntax->begins && syntax->begins(line)))
        preamble->suspected = format;
    bool sure = likeness == LIKENESS_CERTAIN || (likeness != LIKENESS_NONE && survey.wanted);
    if (survey.failed || (!sure && !anyway)) {
        text_list_free(&survey.names);
        return !survey.failed;
    }
    *layout = (Layout){.format = format,
                       .names = survey.names,
                       .separator = (char)(whole ? walk.separator : ','),
                       .assignment = (char)(whole ? walk.assignment : ':')};
    /* Such a format's own first lines cannot be told from a banner. */
    if (likeness == LIKENESS_IF_WANTED)
        preamble->first_record = preamble->count - 1;
    preamble->known = true;
    preamble->header = NO_LINE;
    return true;
}

static bool names_seen(const Preamble *preamble)
{
    for (size_t line = 0; line + 1 < preamble->count; line++)
        for (size_t i = 0; i < SEPARATOR_COUNT && !preamble->lines[line].comment; i++)
            if (kept_shape(preamble, line, i)->matches > 0 && !kept_shape(preamble, line, i)->mixed)
                return preamble->suspected == FORMAT_DELIMITED;
    return false;
}

static bool try_formats(Preamble *preamble, Layout *layout, Error *error)
{
    const Hints *hints = preamble->hints;
    if (hints->format_given)
        return hints->format == FORMAT_DELIMITED ||
               try_named(preamble, hints->format, true, layout, error);
    bool good = true;
    for (int format = FORMAT_DELIMITED + 1; good && !preamble->known && format < FORMAT_COUNT;
         format++)
        if (syntax_of((TextFormat)format)->begins || !names_seen(preamble))
            good = try_named(preamble, (TextFormat)format, false, layout, error);
    return good;
}

static uint64_t fallback_worth(const Preamble *preamble, const Reading *reading)
{
    bool named = reading->header != NO_LINE &&
                 kept_shape(preamble, reading->header, reading->separator)->matches > 0;
    if (reading->sound)
        return UINT64_MAX;
    return (uint64_t)named << 32 | kept_shape(preamble, reading->row, reading->separator)->cells;
}

/* Before a tab, # may start a comment or head the rows' numbers. The row's width tells which. */
static void find_numbering_mark(Preamble *preamble)
{
    const size_t tab = 0;
    const KeptLine *row = &preamble->lines[preamble->count - 1];
    Span text = row->record.text;
    bool counted = span_starts(span_after(text, leading_digits(text)), "\t");
    for (KeptLine *kept = preamble->lines; kept < row; kept++) {
        uint32_t names = kept->shapes[tab].cells;
        if (kept->mark_is_name || !span_starts(kept->record.text, "#\t") ||
            row->shapes[tab].first != CELL_NUMBER || row->shapes[tab].cells != names + 1 ||
            (row->shapes[tab].filled <= names && !counted))
            continue;
        kept->mark_is_name = true;
        kept->shapes[tab] = shape_of(preamble->hints, kept->record.text, '\t');
    }
}

static bool try_table(Preamble *preamble, Layout *layout, Error *error)
{
    find_numbering_mark(preamble);
    Reading reading = table_read(preamble, preamble->count - 1);
    if (!reading.data)
        return true;
    preamble->lines[reading.row].data = true;
    preamble->lines[reading.row].doubted = table_doubts(preamble, &reading);
    if (reading.sound && !preamble->lines[reading.row].doubted)
        return table_settle(preamble, reading, layout, error);
    if (!preamble->fallback.data ||
        fallback_worth(preamble, &reading) > fallback_worth(preamble, &preamble->fallback))
        preamble->fallback = reading;
    const Shape *row = kept_shape(preamble, reading.row, reading.separator);
    preamble->impatience += row->first == CELL_TEXT     ? TEXT_ROW_COST
                            : row->kinds[CELL_TIME] > 0 ? TIMED_ROW_COST
                                                        : VALUE_ROW_COST;
    return true;
}

/* Excel's "sep=;". */
static bool take_separator_line(Hints *hints, Span line)
{
    line = span_starts(line, "\"") ? cell_inside(line) : line;
    if (!span_skip(&line, "sep=") || line.length == 0 || !is_among(*line.text, SEPARATORS) ||
        !is_filler(line, 0))
        return false;
    if (!hints->separator)
        hints->separator = *line.text;
    return true;
}

/* A long run of comments keeps its end, where a header would be. */
static void forget_early_comments(Preamble *preamble)
{
    size_t comments = 0;
    while (comments < preamble->count && preamble->lines[comments].comment)
        comments++;
    if (comments < preamble->count || preamble->hints->header_line)
        return;
    size_t dropped = (comments + 1) / 2;
    for (size_t i = 0; i < dropped; i++) {
        preamble->bytes -= preamble->lines[i].record.text.length;
        free(preamble->lines[i].bytes);
    }
    preamble->count -= dropped;
    memmove(preamble->lines, preamble->lines + dropped, preamble->count * sizeof *preamble->lines);
}

static bool is_full(const Preamble *preamble)
{
    return preamble->count >= MOST_LINES || preamble->bytes >= MOST_BYTES;
}

bool preamble_add(Preamble *preamble, Record line, Layout *layout, Error *error)
{
    Hints *hints = preamble->hints;
    if (take_separator_line(hints, line.text) || line.line < hints->header_line ||
        is_filler(line.text, 0))
        return true;
    if (!keep(preamble, line, error))
        return false;
    if (!preamble->lines[preamble->count - 1].comment) {
        if (!try_formats(preamble, layout, error))
            return false;
        if (!preamble->known && !try_table(preamble, layout, error))
            return false;
    }
    if (!preamble->known && is_full(preamble))
        forget_early_comments(preamble);
    bool waited_enough = is_full(preamble) || preamble->impatience >= PATIENCE;
    return preamble->known || !waited_enough || preamble_finish(preamble, layout, error);
}

bool preamble_finish(Preamble *preamble, Layout *layout, Error *error)
{
    if (preamble->count == 0)
        return true;
    if (preamble->suspected != FORMAT_DELIMITED && !names_seen(preamble))
        return try_named(preamble, preamble->suspected, true, layout, error);
    if (preamble->fallback.data)
        return table_settle(preamble, preamble->fallback, layout, error);
    Reading reading = table_read_all_text(preamble);
    if (reading.header != NO_LINE || reading.row != NO_LINE)
        return table_settle(preamble, reading, layout, error);
    preamble_free(preamble);
    return true;
}

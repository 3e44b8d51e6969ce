#include "detect/preamble.h"

#include "base/memory.h"
#include "detect/settings.h"
#include "detect/table_layout.h"
#include "text/scan.h"
#include "text/syntax.h"

enum {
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

static void forget(Preamble *preamble, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        preamble->bytes -= preamble->lines[i].record.text.length;
        free(preamble->lines[i].bytes);
    }
    preamble->count -= count;
    preamble->forgotten += count;
    memmove(preamble->lines, preamble->lines + count, preamble->count * sizeof *preamble->lines);
}

void preamble_free(Preamble *preamble)
{
    forget(preamble, preamble->count);
    layout_free(&preamble->layout);
    hints_free(&preamble->hints);
}

static bool keep(Preamble *preamble, Record line, Error *error)
{
    char *bytes = copy_text(line.text, error);
    if (!bytes)
        return false;
    KeptLine *kept = &preamble->lines[preamble->count++];
    *kept = (KeptLine){.bytes = bytes,
                       .record = {{bytes, line.text.length}, line.line},
                       .comment = is_comment(line.text)};
    for (size_t i = 0; i < SEPARATOR_COUNT; i++)
        kept->profiles[i] =
            line_profile(&preamble->hints, uncommented(line.text, SEPARATORS[i]), SEPARATORS[i]);
    preamble->bytes += line.text.length;
    return true;
}

typedef struct {
    const Hints *hints;
    TextList names;
    size_t bytes;
    bool wanted, numeric;
    bool failed;
    Error *error;
} Survey;

static void note_name(void *context, Span name, Span value, PartKind kind)
{
    Survey *survey = context;
    if (kind == PART_CONTAINER || survey->failed || name.length > MAX_NAME_BYTES)
        return;
    CellKind holds = cell_kind(survey->hints, value);
    survey->wanted |= hints_name_wanted(survey->hints, name, MAX_COLUMNS) && holds != CELL_TEXT &&
                      value.length > 0;
    survey->numeric |= holds == CELL_NUMBER;
    survey->bytes += name.length;
    if (survey->names.count < MAX_COLUMNS && survey->bytes <= MAX_RECORD_BYTES)
        survey->failed = !text_list_add(&survey->names, name, survey->error);
}

bool begins_json(Span line)
{
    line = span_trim(line);
    if (span_skip(&line, "[") && line.length == 0)
        return true;
    line = span_trim(line);
    return span_skip(&line, "{") && (line.length == 0 || span_starts(span_trim(line), "\""));
}

/* The settings above a table have labels too, but not the same ones on two lines in a row. */
static bool repeats_labels(const Preamble *preamble, TextFormat format, const Survey *last)
{
    if (preamble->count < 2 || !last->numeric || last->failed)
        return false;
    Error ignored;
    Survey survey = {.hints = &preamble->hints, .error = &ignored};
    Walk walk = {.visit = note_name, .context = &survey};
    bool same = syntax_walk(syntaxes[format], preamble->lines[preamble->count - 2].record.text,
                            &walk, &ignored) &&
                survey.names.count == last->names.count;
    for (size_t i = 0; same && i < survey.names.count; i++)
        same = strcmp(survey.names.items[i], last->names.items[i]) == 0;
    walk_free(&walk);
    text_list_free(&survey.names);
    return same;
}

/* Settles on `format` if the last line is surely in it, or if `anyway`. */
static bool try_named(Preamble *preamble, TextFormat format, bool anyway, Error *error)
{
    Span line = preamble->lines[preamble->count - 1].record.text;
    Survey survey = {.hints = &preamble->hints, .error = error};
    Walk walk = {.visit = note_name, .context = &survey};
    Error malformed;
    bool whole = syntax_walk(syntaxes[format], line, &walk, &malformed);
    walk_free(&walk);
    Likeness likeness = whole ? walk.likeness : LIKENESS_NONE;
    if (likeness >= LIKENESS_LIKELY || (format == FORMAT_JSON_LINES && begins_json(line)))
        preamble->suspected = format;
    bool sure =
        likeness == LIKENESS_CERTAIN ||
        (likeness != LIKENESS_NONE && (survey.wanted || format == preamble->hints.expected));
    bool repeated = !sure && likeness == LIKENESS_IF_WANTED && preamble->hints.any_label &&
                    repeats_labels(preamble, format, &survey);
    if (survey.failed || !(sure || repeated || anyway)) {
        text_list_free(&survey.names);
        return !survey.failed;
    }
    preamble->layout = (Layout){.format = format,
                                .names = survey.names,
                                .separator = (char)(whole ? walk.separator : ','),
                                .assignment = (char)(whole ? walk.assignment : ':')};
    /* Such a format's own first lines cannot be told from a banner. */
    if (likeness == LIKENESS_IF_WANTED)
        preamble->first_record = preamble->count - 1 - repeated;
    preamble->known = true;
    preamble->table = (Table){0};
    return true;
}

static bool names_seen(const Preamble *preamble)
{
    for (const KeptLine *line = preamble->lines; line + 1 < preamble->lines + preamble->count;
         line++)
        for (size_t i = 0; i < SEPARATOR_COUNT && !line->comment; i++)
            if (line->profiles[i].matches > 0 && !line->profiles[i].mixed)
                return preamble->suspected == FORMAT_DELIMITED;
    return false;
}

static bool try_formats(Preamble *preamble, Error *error)
{
    const Hints *hints = &preamble->hints;
    if (hints->format_given)
        return hints->format == FORMAT_DELIMITED || try_named(preamble, hints->format, true, error);
    bool good = true;
    for (int format = FORMAT_DELIMITED + 1; good && !preamble->known && format < FORMAT_COUNT;
         format++)
        if (format == FORMAT_JSON_LINES || !names_seen(preamble))
            good = try_named(preamble, (TextFormat)format, false, error);
    return good;
}

/* The first that is sound; failing that, the widest, with a wanted name if any has one. */
static bool is_better_fallback(const Table *table, const Table *best)
{
    if (!best->data || best->sound || table->sound)
        return !best->sound;
    bool named = profile_in(table, table->header)->matches > 0;
    if (named != (profile_in(best, best->header)->matches > 0))
        return named;
    return profile_in(table, table->row)->cells > profile_in(best, best->row)->cells;
}

/* Before a tab, # may start a comment or head the rows' numbers. The row's width tells which. */
static void find_numbering_mark(Preamble *preamble)
{
    const size_t tab = 0;
    const KeptLine *row = &preamble->lines[preamble->count - 1];
    Span text = row->record.text;
    bool counted = span_starts(span_after(text, leading_digits(text)), "\t");
    for (KeptLine *kept = preamble->lines; kept < row; kept++) {
        uint32_t names = kept->profiles[tab].cells;
        if (kept->mark_is_name || !span_starts(kept->record.text, "#\t") ||
            row->profiles[tab].first != CELL_NUMBER || row->profiles[tab].cells != names + 1 ||
            (row->profiles[tab].filled <= names && !counted))
            continue;
        kept->mark_is_name = true;
        kept->profiles[tab] = line_profile(&preamble->hints, kept->record.text, '\t');
    }
}

static bool settle_table(Preamble *preamble, Table table, Error *error)
{
    preamble->table = table;
    preamble->first_record = (size_t)(table_first_record(&table) - preamble->lines);
    preamble->known = table_layout(&table, &preamble->layout, error);
    return preamble->known;
}

static bool try_table(Preamble *preamble, Error *error)
{
    find_numbering_mark(preamble);
    KeptLine *line = &preamble->lines[preamble->count - 1];
    Table table = table_find(&preamble->hints, preamble->lines, line);
    if (!table.data)
        return true;
    line->data = true;
    line->doubted = settings_suspect(&table);
    if (table.sound && !line->doubted)
        return settle_table(preamble, table, error);
    if (is_better_fallback(&table, &preamble->table))
        preamble->table = table;
    const LineProfile *row = profile_in(&table, line);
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
    if (comments == preamble->count && !preamble->hints.header_line)
        forget(preamble, (comments + 1) / 2);
}

static bool is_full(const Preamble *preamble)
{
    return preamble->count >= MOST_PREAMBLE_LINES || preamble->bytes >= MOST_BYTES;
}

bool preamble_add(Preamble *preamble, Record line, Error *error)
{
    Hints *hints = &preamble->hints;
    if (take_separator_line(hints, line.text) || line.line < hints->header_line ||
        is_filler(line.text, 0))
        return true;
    if (!keep(preamble, line, error))
        return false;
    if (!preamble->lines[preamble->count - 1].comment &&
        !(try_formats(preamble, error) && (preamble->known || try_table(preamble, error))))
        return false;
    if (!preamble->known && is_full(preamble))
        forget_early_comments(preamble);
    bool waited_enough = is_full(preamble) || preamble->impatience >= PATIENCE;
    return preamble->known || !waited_enough || preamble_finish(preamble, error);
}

bool preamble_finish(Preamble *preamble, Error *error)
{
    if (preamble->count == 0)
        return true;
    if (preamble->suspected != FORMAT_DELIMITED && !names_seen(preamble))
        return try_named(preamble, preamble->suspected, true, error);
    Table table = preamble->table;
    if (!table.data)
        table = table_find_in_words(&preamble->hints, preamble->lines, preamble->count);
    if (table.header || table.row)
        return settle_table(preamble, table, error);
    forget(preamble, preamble->count);
    return true;
}

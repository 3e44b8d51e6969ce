#include "resample/value_columns.h"

#include <inttypes.h>

#include "base/memory.h"

#define NAME_THEM "list all that you want in --columns"

enum { LISTED_BYTES = 400 };

bool value_columns_open(ValueColumns *columns, Error *error)
{
    columns->items = allocate(MAX_COLUMNS, sizeof *columns->items, error);
    return columns->items != NULL;
}

void value_columns_close(ValueColumns *columns)
{
    text_list_free(&columns->names);
    hash_index_free(&columns->alike);
    free(columns->items);
    text_list_free(&columns->reserved);
}

/* A rule that names one column exactly is not for another that is spelt alike. */
static How how_for(const ValueColumns *columns, Span name)
{
    const HowRules *rules = columns->rules;
    How how = rules->usual;
    for (uint32_t i = NO_ITEM;
         (i = names_next_alike(&rules->names, &rules->alike, name, i)) != NO_ITEM;) {
        Span ruled = span_of(rules->names.items[i]);
        if (span_equal(ruled, name) || !value_columns_has(columns, ruled))
            how = rules->hows[i];
    }
    return how;
}

/* For when such a column turns up only after its namesake. */
static void take_rule_back(ValueColumns *columns, Span name)
{
    for (uint32_t i = NO_ITEM;
         (i = names_next_alike(&columns->names, &columns->alike, name, i)) != NO_ITEM;) {
        ValueColumn *column = &columns->items[i];
        How how = how_for(columns, span_of(column->name));
        if (column->numbers == 0 && column->earlier != CONTENT_NUMBERS)
            column->how = how;
        else if (how != column->how)
            report_warning(
                columns->reporter,
                "--by: %s came first and took its namesake's rule; give it one of its own",
                QUOTED(column->name));
    }
}

bool value_columns_apply_rules(ValueColumns *columns, Error *error)
{
    for (ValueColumn *column = columns->items; column < columns->items + columns->count; column++) {
        How how = how_for(columns, span_of(column->name));
        if (column->earlier == CONTENT_NUMBERS && how != column->how)
            return FAIL(
                error,
                "the checkpoint was saved with %s for %s; give the same --by, or another --state",
                how_names[column->how], QUOTED(column->name));
        column->how = how;
    }
    return true;
}

bool value_columns_has(const ValueColumns *columns, Span name)
{
    return text_list_find(&columns->names, name) < columns->names.count;
}

ValueColumn *value_columns_find(ValueColumns *columns, Span name, Error *error)
{
    size_t at = text_list_find(&columns->names, name);
    if (at == MAX_COLUMNS) {
        error_set(error, ERROR_ROW,
                  "%s would be column %d; " NAME_THEM ", or use --key for sensors",
                  quoted(name).text, MAX_COLUMNS + 1);
        return NULL;
    }
    if (at == columns->count) {
        if (!text_list_add(&columns->names, name, error) ||
            !names_index_alike(&columns->names, &columns->alike, error))
            return NULL;
        columns->items[columns->count] = (ValueColumn){columns->names.items[columns->count],
                                                       name.length, .how = how_for(columns, name)};
        if (text_list_find(&columns->rules->names, name) < columns->rules->names.count)
            take_rule_back(columns, name);
        columns->count++;
    }
    ValueColumn *column = &columns->items[at];
    if (columns->latest)
        columns->latest->successor = column;
    columns->latest = column;
    columns->expected = column->successor;
    return column;
}

Content value_columns_content(const ValueColumn *column)
{
    if (column->earlier == CONTENT_NUMBERS || (column->written && column->numbers > 0))
        return CONTENT_NUMBERS;
    if (column->numbers + column->words == 0)
        return column->earlier;
    return column->numbers >= column->words ? CONTENT_NUMBERS : CONTENT_TEXT;
}

static bool is_reserved(const ValueColumns *columns, const ValueColumn *column)
{
    return text_list_find(&columns->reserved, span_of(column->name)) < columns->reserved.count;
}

bool value_columns_deserves(const ValueColumns *columns, const ValueColumn *column)
{
    Content content = value_columns_content(column);
    if (columns->only_asked)
        return column->asked;
    return content == CONTENT_NUMBERS ||
           (content == CONTENT_NONE && (column->expected || columns->all_expected));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const ValueColumn *const *)a)->name, (*(const ValueColumn *const *)b)->name);
}

void value_columns_choose(ValueColumns *columns, bool header_is_out)
{
    size_t before = columns->written_count;
    for (ValueColumn *column = columns->items; column < columns->items + columns->count; column++) {
        if (column->written || column->too_late || !value_columns_deserves(columns, column) ||
            is_reserved(columns, column))
            continue;
        if (!header_is_out) {
            if (columns->resumed && !column->expected && !column->asked &&
                column->earlier != CONTENT_NUMBERS)
                report_warning(columns->reporter,
                               "%s is a column that the last run lacked; to keep them the "
                               "same, " NAME_THEM,
                               QUOTED(column->name));
            columns->written[columns->written_count++] = column;
            column->written = true;
        } else if (column->numbers > 0) {
            column->too_late = true;
            report_warning(columns->reporter,
                           "%s came after the header was written, and is left out; " NAME_THEM,
                           QUOTED(column->name));
        }
    }
    if (columns->written_count > before && columns->by_name && !columns->only_asked)
        qsort(columns->written, columns->written_count, sizeof(ValueColumn *), compare_names);
}

static void report_column(const ValueColumns *columns, const ValueColumn *column)
{
    const Reporter *reporter = columns->reporter;
    Quoted name = quoted(span_of(column->name));
    if (column->too_late)
        report_warning(reporter, "%s: values left out, for lack of a column: %" PRIu64, name.text,
                       column->numbers);
    else if (column->numbers > 0 && is_reserved(columns, column))
        report_warning(reporter,
                       "%s is left out, because the time or a key has its name; rename it",
                       name.text);
    else if (column->written && column->words > 0)
        report_warning(reporter, "%s: cells such as %s, taken as missing: %" PRIu64, name.text,
                       column->first_word.text, column->words);
    else if (column->asked && column->numbers == 0 && column->earlier != CONTENT_NUMBERS)
        report_warning(reporter, "%s had no number; check its spelling in --columns", name.text);
}

void value_columns_report(const ValueColumns *columns)
{
    Buffer texts = {0};
    size_t unlisted = 0;
    for (ValueColumn *column = columns->items; column < columns->items + columns->count; column++) {
        report_column(columns, column);
        if (column->written || column->too_late || column->words <= column->numbers)
            continue;
        if (texts.length < LISTED_BYTES)
            buffer_printf(&texts, "%s%s", texts.length ? ", " : "", QUOTED(column->name));
        else
            unlisted++;
    }
    if (unlisted > 0)
        buffer_printf(&texts, " and %zu more", unlisted);
    if (texts.data)
        report_warning(columns->reporter,
                       "left out as text: %s; see --key, --long, --columns and --na", texts.data);
    buffer_free(&texts);

    const TextList *ruled = &columns->rules->names;
    for (size_t i = 0; i < ruled->count; i++) {
        bool met = names_next_alike(&columns->names, &columns->alike, span_of(ruled->items[i]),
                                    NO_ITEM) != NO_ITEM;
        if (!met && columns->count > 0)
            report_warning(columns->reporter, "--by: there was no column %s; check its spelling",
                           QUOTED(ruled->items[i]));
    }
}

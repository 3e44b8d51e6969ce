/* Finds columns by name or number. */
#include "text/fields.h"

#include "base/memory.h"
#include "text/number.h"
#include "text/number_locale.h"
#include "text/scan.h"

/* R's own name for them. */
#define ROW_NAMES "row.names"

enum { LISTED_BYTES = 600 };

bool fields_set_markers(Fields *fields, const TextList *markers, Error *error)
{
    fields->markers = markers;
    fields->marker_value_count = 0;
    if (markers->count > MAX_MARKERS)
        return FAIL_USAGE(error, "there are more than %d --na markers; give fewer", MAX_MARKERS);
    for (size_t i = 0; i < markers->count; i++) {
        LocaleNumber number;
        if (locale_number(span_trim(span_of(markers->items[i])), 0, &number))
            fields->marker_values[fields->marker_value_count++] = number.value;
    }
    return true;
}

/* Adds so many bytes, and gives the start of them all. */
static void *extend(Buffer *room, size_t bytes, Error *error)
{
    room->length += buffer_room(room, bytes) ? bytes : 0;
    return buffer_check(room, error) ? room->data : NULL;
}

static bool add_units(Fields *fields, size_t count, Error *error)
{
    size_t before = fields->unit_room.length / sizeof(UnitMemory);
    fields->units = extend(&fields->unit_room, count * sizeof(UnitMemory), error);
    if (fields->units)
        memset(fields->units + before, 0, count * sizeof(UnitMemory));
    return fields->units != NULL;
}

Fields *fields_open(const Layout *layout, const TextList *markers, Error *error)
{
    static const TextList no_markers = {0};
    Fields *fields = allocate(1, sizeof *fields, error);
    if (!fields)
        return NULL;
    fields->layout = layout;
    fields->walk.context = fields;
    fields->syntax = syntaxes[layout->format];
    fields->decimal = &fields->decimal_memory;
    fields->decimal->mark = (char)(fields->syntax->walk ? '.' : layout->decimal_mark);
    fields->needed_cells = layout->least_cells;
    fields->cells = extend(&fields->cell_room, layout_width(layout) * sizeof(Span), error);
    if (fields->cells && add_units(fields, layout_width(layout), error) &&
        names_index_alike(&layout->names, &fields->alike, error) &&
        fields_set_markers(fields, markers ? markers : &no_markers, error))
        return fields;
    fields_close(fields);
    return NULL;
}

void fields_close(Fields *fields)
{
    if (!fields)
        return;
    walk_free(&fields->walk);
    text_list_free(&fields->names);
    text_list_free(&fields->apart);
    hash_index_free(&fields->alike);
    buffer_free(&fields->named_room);
    buffer_free(&fields->cell_room);
    buffer_free(&fields->unit_room);
    free(fields);
}

bool fields_want_named(Fields *fields, Span name, size_t *slot, Error *error)
{
    *slot = text_list_find(&fields->names, name);
    if (*slot < fields->names.count)
        return true;
    fields->named = extend(&fields->named_room, sizeof *fields->named, error);
    fields->cells = extend(&fields->cell_room, sizeof *fields->cells, error);
    if (!fields->named || !fields->cells || !add_units(fields, 1, error) ||
        !text_list_add(&fields->names, name, error))
        return false;
    fields->named[*slot] = (NamedSlot){.name = span_of(fields->names.items[*slot])};
    return true;
}

typedef struct {
    size_t count;
    size_t first, second;
} Matches;

static void add_match(Matches *matches, size_t index)
{
    *(matches->count++ == 0 ? &matches->first : &matches->second) = index;
}

static Matches match_exactly(const TextList *names, Span name)
{
    Matches matches = {0};
    for (size_t i = text_list_find(names, name); i < names->count;
         i = text_list_find_again(names, i))
        add_match(&matches, i);
    return matches;
}

static Matches match_alike(const Fields *fields, Span name)
{
    Matches matches = {0};
    for (uint32_t i = NO_ITEM;
         (i = names_next_alike(&fields->layout->names, &fields->alike, name, i)) != NO_ITEM;)
        add_match(&matches, i);
    return matches;
}

static bool is_apart(const Fields *fields, const char *name)
{
    return text_list_find(&fields->apart, span_of(name)) < fields->apart.count;
}

bool fields_keep_apart(Fields *fields, const Column *column, Error *error)
{
    return !column->name || column->lookup == COLUMN_BY_POSITION ||
           is_apart(fields, column->name) ||
           text_list_add(&fields->apart, span_of(column->name), error);
}

static Matches match_column(const Fields *fields, const Column *column)
{
    const TextList *names = &fields->layout->names;
    uint64_t position = column->position;
    if (column->lookup != COLUMN_BY_POSITION) {
        Span name = span_of(column->name);
        Matches matches = match_exactly(names, name);
        if (matches.count == 0) {
            matches = match_alike(fields, name);
            if (matches.count == 1 && is_apart(fields, column->name) &&
                is_apart(fields, names->items[matches.first]))
                matches.count = 0;
        }
        if (matches.count > 0 || column->lookup == COLUMN_BY_NAME ||
            !number_parse_integer(name, &position))
            return matches;
    }
    return (Matches){.count = position >= 1 && position <= names->count, .first = position - 1};
}

static bool refuse_absent(const Layout *layout, const Column *column, Error *error)
{
    const TextList *names = &layout->names;
    Buffer list = {0};
    size_t shown = 0;
    for (; shown < names->count && list.length < LISTED_BYTES; shown++)
        buffer_printf(&list, "%s%s", shown ? ", " : "", QUOTED(names->items[shown]));
    if (shown < names->count)
        buffer_printf(&list, " and %zu more", names->count - shown);
    const char *columns = list.data ? list.data : "none";
    bool has_comma = false;
    for (size_t i = 0; i < names->count; i++)
        has_comma |= span_starts(span_of(names->items[i]), column->name) &&
                     names->items[i][strlen(column->name)] == ',';
    if (column->lookup == COLUMN_BY_POSITION)
        error_set(error, ERROR_DATA,
                  "there is no column %u; the columns are %s; give data that "
                  "has it, or check --separator",
                  (unsigned)column->position, columns);
    else
        error_set(error, ERROR_DATA,
                  "there is no column %s; the columns are %s; use one of these "
                  "names or its number, %s",
                  QUOTED(column->name), columns,
                  has_comma
                      ? "with double quotes, inside the shell's, around a name that has a comma"
                      : "or give the header's line with --header");
    buffer_free(&list);
    return false;
}

bool fields_want(Fields *fields, const Column *column, ColumnNeed need, size_t *slot, Error *error)
{
    const Layout *layout = fields->layout;
    *slot = NO_SLOT;
    if (!column->name)
        return true;
    Matches matches = match_column(fields, column);
    const char *name = matches.count == 1 ? layout->names.items[matches.first] : column->name;
    if (fields->syntax->walk) /* a later record may have a field that the first one lacks */
        return fields_want_named(fields, span_of(name), slot, error);
    if (matches.count > 1)
        return FAIL(error,
                    "columns %zu and %zu are both called %s; give the number of the one "
                    "that you mean",
                    matches.first + 1, matches.second + 1, QUOTED(column->name));
    if (matches.count == 1)
        *slot = matches.first + layout->row_names;
    else if (layout->row_names && strcmp(column->name, ROW_NAMES) == 0)
        *slot = 0;
    else
        return need == COLUMN_OPTIONAL || refuse_absent(layout, column, error);
    if (need == COLUMN_REQUIRED)
        fields->needed_cells = max_size(fields->needed_cells, *slot + 1);
    return true;
}

const char *fields_name(const Fields *fields, size_t slot)
{
    const Layout *layout = fields->layout;
    if (slot == NO_SLOT)
        return "";
    if (fields->syntax->walk)
        return fields->names.items[slot];
    return slot < layout->row_names ? ROW_NAMES : layout->names.items[slot - layout->row_names];
}

bool fields_settle(const Fields *fields, size_t slot, Column *column, Error *error)
{
    if (slot == NO_SLOT || column->lookup != COLUMN_AS_TYPED)
        return true;
    Span name = span_of(fields_name(fields, slot));
    char *copy = copy_text(name, error);
    if (!copy)
        return false;
    /* Fields come in any order, so a number is kept as the name that it led to. */
    bool by_name = fields->syntax->walk || names_alike(name, span_of(column->name));
    free(column->name);
    *column = (Column){.name = copy, .lookup = by_name ? COLUMN_BY_NAME : COLUMN_BY_POSITION};
    if (!by_name)
        column->position = (uint32_t)(slot + 1 - fields->layout->row_names);
    return true;
}

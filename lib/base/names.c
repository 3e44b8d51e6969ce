#include "base/names.h"

#include "base/limits.h"
#include "base/memory.h"

bool text_list_add(TextList *list, Span text, Error *error)
{
    bool full = (list->count & (list->count - 1)) == 0; /* the capacity is a power of two */
    if (full) {
        char **items = realloc(list->items, max_size(list->count * 2, 1) * sizeof *items);
        if (!items)
            return FAIL_MEMORY(error);
        list->items = items;
    }
    list->items[list->count] = copy_text(text, error);
    if (!list->items[list->count])
        return false;
    list->count++;
    return true;
}

bool text_list_add_all(TextList *list, const TextList *more, Error *error)
{
    for (size_t i = 0; i < more->count; i++)
        if (!text_list_add(list, span_of(more->items[i]), error))
            return false;
    return true;
}

size_t text_list_find(const TextList *list, Span text)
{
    size_t i = 0;
    while (i < list->count && !span_equal(span_of(list->items[i]), text))
        i++;
    return i;
}

bool text_list_equal(const TextList *a, const TextList *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = strcmp(a->items[i], b->items[i]) == 0;
    return equal;
}

void text_list_free(TextList *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (TextList){0};
}

bool column_from_text(Column *column, Span typed, Error *error)
{
    if (typed.length > MAX_NAME_BYTES)
        return FAIL_USAGE(error, "the name %s is longer than %d bytes; give the column's number",
                          quoted(typed).text, MAX_NAME_BYTES);
    *column = (Column){.name = copy_text(typed, error)};
    return column->name != NULL;
}

bool column_copy(Column *copy, const Column *column, Error *error)
{
    *copy = *column;
    if (column->name)
        copy->name = copy_text(span_of(column->name), error);
    return !column->name || copy->name;
}

static bool typed_as_position_of(const Column *typed, const Column *settled)
{
    char *end = NULL;
    return typed->lookup == COLUMN_AS_TYPED && settled->lookup == COLUMN_BY_POSITION &&
           strtoul(typed->name, &end, 10) == settled->position && !*end;
}

bool column_same(const Column *a, const Column *b)
{
    if (!a->name || !b->name)
        return a->name == b->name;
    bool settled = a->lookup != COLUMN_AS_TYPED && b->lookup != COLUMN_AS_TYPED;
    return (settled ? strcmp : strcasecmp)(a->name, b->name) == 0 || typed_as_position_of(a, b) ||
           typed_as_position_of(b, a);
}

void column_free(Column *column)
{
    free(column->name);
    *column = (Column){0};
}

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
    char *copy = copy_text(text, error);
    if (!copy || !hash_index_add(&list->index, span_hash(span_of(copy)), error)) {
        free(copy);
        return false;
    }
    list->items[list->count++] = copy;
    return true;
}

bool text_list_add_all(TextList *list, const TextList *more, Error *error)
{
    for (size_t i = 0; i < more->count; i++)
        if (!text_list_add(list, span_of(more->items[i]), error))
            return false;
    return true;
}

static bool is_indexed(const TextList *list)
{
    return list->index.count > 0;
}

/* The next item that may be the same text. */
static size_t candidate_after(const TextList *list, size_t at)
{
    return is_indexed(list) ? hash_index_next(&list->index, (uint32_t)at) : at + 1;
}

static size_t find_from(const TextList *list, Span text, size_t at)
{
    while (at < list->count && !span_equal(span_of(list->items[at]), text))
        at = candidate_after(list, at);
    return min_size(at, list->count);
}

size_t text_list_find(const TextList *list, Span text)
{
    return find_from(list, text,
                     is_indexed(list) ? hash_index_first(&list->index, span_hash(text)) : 0);
}

size_t text_list_find_again(const TextList *list, size_t at)
{
    return find_from(list, span_of(list->items[at]), candidate_after(list, at));
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool text_list_sort(TextList *list, Error *error)
{
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, compare_texts);
    hash_index_free(&list->index);
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++)
        ok = hash_index_add(&list->index, span_hash(span_of(list->items[i])), error);
    return ok;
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
    hash_index_free(&list->index);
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

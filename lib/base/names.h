/* Users' names for things: lists of texts, and references to columns. */
#ifndef ESN_BASE_NAMES_H
#define ESN_BASE_NAMES_H

#include <stdint.h>

#include "base/hash_index.h"

/*
 * Owns its texts, which only these functions may change. Start from {0}.
 * {items, count} borrows an array instead, and has no index to speed its searches.
 */
typedef struct {
    char **items;
    size_t count;
    HashIndex index; /* by span_hash */
} TextList;

bool text_list_add(TextList *list, Span text, Error *error);
bool text_list_add_all(TextList *list, const TextList *more, Error *error);
/* The first index of `text`, or `list->count`. */
size_t text_list_find(const TextList *list, Span text);
/* The next index of the text that is at `at`, or `list->count`. */
size_t text_list_find_again(const TextList *list, size_t at);
/* Into byte order. */
bool text_list_sort(TextList *list, Error *error);
bool text_list_equal(const TextList *a, const TextList *b);
void text_list_free(TextList *list);

typedef enum {
    COLUMN_AS_TYPED,    /* not yet seen in a file: a name if one matches, else a number */
    COLUMN_BY_NAME,     /* looked up in every file */
    COLUMN_BY_POSITION, /* `name` is only what the first file called it */
} ColumnLookup;

/* Owns its name, which is NULL when an optional column was not asked for. */
typedef struct {
    char *name;
    ColumnLookup lookup;
    uint32_t position; /* from 1, with COLUMN_BY_POSITION */
} Column;

bool column_from_text(Column *column, Span typed, Error *error);
bool column_copy(Column *copy, const Column *column, Error *error);
/* As far as can be told without a file, which may have had both T and t. Two absent ones are the
 * same. */
bool column_same(const Column *a, const Column *b);
void column_free(Column *column);

#endif

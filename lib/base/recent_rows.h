/* The last records of a text, as they came, within a bound on their count and one on their size. */
#ifndef ESN_BASE_RECENT_ROWS_H
#define ESN_BASE_RECENT_ROWS_H

#include "base/bytes.h"

/* Start from {0}, which keeps nothing. */
typedef struct {
    size_t most_bytes;
    Buffer texts; /* each as put_text writes it, from `start` on */
    size_t start, count;
} RecentRows;

void recent_rows_add(RecentRows *rows, Span record, size_t most_rows);
void recent_rows_clear(RecentRows *rows);

/* For take_text, oldest first. */
static inline Cursor recent_rows_all(const RecentRows *rows)
{
    return (Cursor){.rest = {rows->texts.data ? rows->texts.data + rows->start : "",
                             rows->texts.length - rows->start}};
}

#endif

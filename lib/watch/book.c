#include "watch/book.h"

#include <string.h>

/* The share of an entry's distance from the mean that is added to the deviation. */
#define TAIL_BEYOND 0.05
#define TAIL_BETWEEN 0.2

/* In rows. What came only once, or within one burst, is soon news again. */
enum { ONE_OFF_KEPT = 3000, BURST = 32 };
enum { ONE_OFF_IDLENESS = FORGOTTEN_AFTER - ONE_OFF_KEPT };

/* The book has an entry. */
static uint32_t nearest(const Book *book, double value)
{
    const double *values = book->values;
    size_t at = 0;
    for (size_t left = book->count, half; (half = left / 2) > 0; left -= half)
        at = values[at + half] <= value ? at + half : at;
    return (uint32_t)at + (at + 1 < book->count && values[at + 1] - value < value - values[at]);
}

double book_novelty(const Book *book, double value, double finest)
{
    if (book->count == 0)
        return 0;
    double entry = book->values[nearest(book, value)];
    bool between = value > book->values[0] && value < book->values[book->count - 1];
    return fabs(value - entry) /
           (norm_spread(&book->all) + finest +
            (between ? TAIL_BETWEEN : TAIL_BEYOND) * fabs(entry - book->all.mean));
}

static void move_entries(Book *book, uint32_t to, uint32_t from)
{
    size_t moved = book->count - from;
    memmove(book->values + to, book->values + from, moved * sizeof *book->values);
    memmove(book->seen_at + to, book->seen_at + from, moved * sizeof *book->seen_at);
    book->count += to - from;
}

static uint32_t idleness(const Book *book, uint32_t at)
{
    return book->now - book->seen_at[at];
}

static void insert(Book *book, double value)
{
    if (book->count == BOOK_ENTRIES) {
        uint32_t idlest = 0;
        for (uint32_t at = 1; at < BOOK_ENTRIES; at++)
            if (idleness(book, at) > idleness(book, idlest))
                idlest = at;
        move_entries(book, idlest, idlest + 1);
    }
    uint32_t at = book->count > 0 ? nearest(book, value) : 0;
    at += at < book->count && book->values[at] < value;
    move_entries(book, at + 1, at);
    book->values[at] = value;
    book->seen_at[at] = book->now - ONE_OFF_IDLENESS;
}

void book_add(Book *book, double value, bool typical, bool thorough)
{
    if (typical)
        norm_add(&book->all, value);
    uint32_t turn = ++book->now % BOOK_ENTRIES;
    if (turn < book->count && idleness(book, turn) > FORGOTTEN_AFTER)
        move_entries(book, turn, turn + 1);
    double off = value - book->all.mean;
    if (!thorough && off * off < book->all.variance)
        return;
    uint32_t at = book->count > 0 ? nearest(book, value) : 0;
    bool known =
        book->count > 0 && fabs(value - book->values[at]) <= SAME_WITHIN * norm_spread(&book->all);
    if (!known)
        insert(book, value);
    else if (idleness(book, at) - ONE_OFF_IDLENESS < BURST)
        book->seen_at[at] = book->now - ONE_OFF_IDLENESS;
    else
        book->seen_at[at] = book->now;
}

void book_rescale(Book *book, double factor, double offset)
{
    norm_rescale(&book->all, factor, offset);
    for (uint32_t at = 0; at < book->count; at++)
        book->values[at] = book->values[at] * factor + offset;
}

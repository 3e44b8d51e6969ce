/* The values that a clue has been seen to take, so that a new kind of value can be told. */
#ifndef ESN_WATCH_BOOK_H
#define ESN_WATCH_BOOK_H

#include <stdbool.h>
#include <stdint.h>

#include "watch/norm.h"

enum { BOOK_ENTRIES = 128, FORGOTTEN_AFTER = 20000 /* rows */ };

#define SAME_WITHIN 0.1 /* deviations */

/* Start from {0}. */
typedef struct {
    Norm all;
    uint32_t count;
    uint32_t now;                /* counts the values that were added, and may wrap */
    double values[BOOK_ENTRIES]; /* sorted */
    uint32_t seen_at[BOOK_ENTRIES];
} Book;

/* The distance to the nearest entry, in deviations, to which `finest` is added. It counts for less
 * far out in a tail. */
double book_novelty(const Book *book, double value, double finest);
/* Only `typical` values set the deviation. Unless `thorough`, a middling one is taken as known. */
void book_add(Book *book, double value, bool typical, bool thorough);
void book_rescale(Book *book, double factor, double offset);

#endif

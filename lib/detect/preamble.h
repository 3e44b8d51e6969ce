/* The lines up to the first data row, kept until they show the layout. */
#ifndef ESN_DETECT_PREAMBLE_H
#define ESN_DETECT_PREAMBLE_H

#include "detect/table.h"

enum { MOST_PREAMBLE_LINES = 1000 };

/* Start from {0}, and read the hints. */
typedef struct {
    Hints hints;
    Table table;       /* until the layout is known, the likeliest of those that were not sound */
    size_t impatience; /* grows with each of those */
    TextFormat suspected;

    bool known;
    Layout layout;
    size_t first_record; /* the lines from here on are records */

    uint64_t forgotten; /* comments that are no longer kept */
    size_t count, bytes;
    KeptLine lines[MOST_PREAMBLE_LINES];
} Preamble;

/* Keeps a copy of the line, and fills the layout if it is now known. Errors name no place. */
bool preamble_add(Preamble *preamble, Record line, Error *error);
/* Makes the best of what there is. The layout stays unknown if there is nothing. */
bool preamble_finish(Preamble *preamble, Error *error);
void preamble_free(Preamble *preamble);

/* Does it start as an object or an array of them would, whole or not? */
bool begins_json(Span line);

#endif

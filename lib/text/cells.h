/* The cells of a line of delimited text, one by one. */
#ifndef ESN_TEXT_CELLS_H
#define ESN_TEXT_CELLS_H

#include "base/buffer.h"

/* The separator that stands for any run of spaces and tabs. */
#define BLANKS ' '
/* In the order in which they are preferred. */
#define SEPARATORS "\t;|, "
enum { SEPARATOR_COUNT = sizeof SEPARATORS - 1 };

/* Between blanks, which neighbours make one cell. */
typedef enum {
    JOIN_NONE,
    JOIN_TIMES, /* a date and the time of day */
    JOIN_UNITS, /* a name and its unit in brackets */
} Joining;

typedef struct {
    Span rest;
    char separator;
    Joining joining;
    bool done;
    bool unclosed; /* the text ended inside quotes */
} Cells;

static inline Cells cells_of(Span text, char separator, Joining joining)
{
    return (Cells){.rest = text, .separator = separator, .joining = joining};
}

/* The cell as written, with its quotes and spaces. */
bool cells_next(Cells *cells, Span *cell);
size_t cells_count(Cells cells);

static inline Span cells_first(Cells cells)
{
    Span cell;
    return cells_next(&cells, &cell) ? cell : span_of("");
}

/* Without the spaces and quotes around it; a doubled quote stays doubled. */
Span cell_inside(Span cell);
/* What the cell says. `room` holds as many bytes as the cell, and is used only if need be. */
Span cell_text(Span cell, char *room);
/* Quoted if it has to be. */
void cell_add(Buffer *out, Span text, char separator);

/* Each of the bytes `escaped` stands behind an `escape`. `room` is as long as the text. */
Span remove_escapes(Span text, char escape, const char *escaped, char *room);
void add_escaped(Buffer *out, Span text, char escape, const char *escaped);

#endif

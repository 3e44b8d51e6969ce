/* The lines up to the first data row, kept until they show the layout. */
#ifndef ESN_DETECT_PREAMBLE_H
#define ESN_DETECT_PREAMBLE_H

#include "detect/line_profile.h"
#include "text/syntax.h"

#define NO_LINE SIZE_MAX

typedef struct {
    char *bytes;
    Record record; /* of `bytes` */
    bool comment;
    bool mark_is_name; /* the # before its first tab heads a column */
    bool data;         /* it looked like a data row when it came */
    bool doubted;      /* but it is a setting or units if a row follows that starts with a value */
    Shape shapes[SEPARATOR_COUNT];
} KeptLine;

/* How a row lies under a header, from worst to best. */
typedef enum { FIT_NONE, FIT_SHORT, FIT_ROW_NAMES, FIT_JOINED, FIT_EXACT } Fit;

/* One way to take a line for the first row of a table. */
typedef struct {
    size_t row;
    size_t header;    /* or NO_LINE */
    size_t separator; /* an index into SEPARATORS */
    Fit fit;
    bool data;
    bool sound; /* it fits, and has the wanted columns */
} Reading;

/* Start from {.hints}. */
typedef struct {
    Hints *hints;
    KeptLine *lines;
    size_t count, capacity, bytes;
    Reading fallback;  /* the likeliest of those that were not sound */
    size_t impatience; /* grows with each of those */
    TextFormat suspected;

    /* Once the layout is known. */
    bool known;
    size_t first_record; /* the lines from here on are records */
    size_t header;       /* or NO_LINE */
    CellKind first_cell; /* in the first row */
} Preamble;

/* Keeps a copy of the line, and fills `layout` if it is now known. Errors name no place. */
bool preamble_add(Preamble *preamble, Record line, Layout *layout, Error *error);
/* Makes the best of what there is. The layout stays unknown if there is nothing. */
bool preamble_finish(Preamble *preamble, Layout *layout, Error *error);
void preamble_free(Preamble *preamble);

/* Delimited text, in table.c. */
Reading table_read(const Preamble *preamble, size_t row);
/* For a text without a number in it. Its header is NO_LINE if nothing can be one. */
Reading table_read_all_text(const Preamble *preamble);
/* In table_doubts.c. Could a row that fits still belong to the preamble? */
bool table_doubts(const Preamble *preamble, const Reading *reading);
/* Now that the table is found, was this line below its header a setting or units? */
bool table_drops(const Preamble *preamble, const Reading *reading, size_t line);
/* In table_layout.c. */
bool table_settle(Preamble *preamble, Reading reading, Layout *layout, Error *error);

static inline bool is_setting_before(const Preamble *preamble, size_t line, const Reading *reading)
{
    return preamble->lines[line].doubted &&
           preamble->lines[reading->row].shapes[reading->separator].first != CELL_TEXT;
}

static inline Span kept_names(const KeptLine *line, char separator)
{
    return line->mark_is_name ? line->record.text : uncommented(line->record.text, separator);
}

static inline const Shape *kept_shape(const Preamble *preamble, size_t line, size_t separator)
{
    return &preamble->lines[line].shapes[separator];
}

#endif

/* How a text is laid out: all that is needed to split its records and to echo them. */
#ifndef ESN_TEXT_LAYOUT_H
#define ESN_TEXT_LAYOUT_H

#include "base/buffer.h"
#include "base/limits.h"
#include "base/names.h"
#include "text/cells.h"

typedef enum {
    FORMAT_DELIMITED,
    FORMAT_JSON_LINES,
    FORMAT_LINE_PROTOCOL,
    FORMAT_LABELLED
} TextFormat;
enum { FORMAT_COUNT = FORMAT_LABELLED + 1 };
extern const char *const text_format_names[]; /* ends with NULL */

/* Owns all that it points to. Start from {0}. */
typedef struct {
    TextFormat format;
    TextList names;  /* the data columns; for the other formats, the first record's fields */
    char separator;  /* of cells, or of labelled values */
    char assignment; /* between a label and its value */

    /* The rest is for delimited text. */
    char *header;         /* as it is echoed */
    char decimal_mark;    /* 0 when the first row showed none */
    bool decimal_given;   /* by the user or by 1,234.5: the other mark groups thousands */
    bool row_names;       /* a first cell that is not among the columns */
    Joining joining;      /* in rows */
    uint32_t least_cells; /* a row with fewer was cut short */
} Layout;

typedef struct {
    Span text;     /* UTF-8, without the line end; valid until the next read */
    uint64_t line; /* where it starts, from 1 */
} Record;

/* The most that layout_encode writes. */
enum { MAX_LAYOUT_BYTES = MAX_RECORD_BYTES + 8 * MAX_COLUMNS };

/* The cells in a full row of delimited text. */
static inline size_t layout_width(const Layout *layout)
{
    return layout->names.count + layout->row_names;
}

static inline Cells layout_cells(const Layout *layout, Span row)
{
    return cells_of(row, layout->separator, layout->joining);
}

/* Takes the names from `header`, given the separator. A first cell of "" means row names. */
bool layout_set_header(Layout *layout, Span header, Error *error);

/* For the state stream. Decoding trusts nothing. */
void layout_encode(const Layout *layout, Buffer *out);
bool layout_decode(Layout *layout, Span encoded, Error *error);
bool layout_copy(Layout *copy, const Layout *layout, Error *error);
void layout_free(Layout *layout);

/* Can `later`'s records be echoed under `first`'s header? If not, the error says why. */
bool layout_continues(const Layout *first, const Layout *later, Error *error);

/* Splits an option's COLS: comma-separated, quoted as in CSV. */
bool names_split(const char *list, TextList *names, Error *error);
/* The inverse, for one name. */
void names_add_quoted(Buffer *out, const char *name);
/* The same but for letter case, spaces or ' around them, a leading # and accents' encoding. */
bool names_alike(Span a, Span b);
/* For names_next_alike: adds the names that `alike` lacks. Free it even if this fails. */
bool names_index_alike(const TextList *names, HashIndex *alike, Error *error);
/* The first of them after `after` that is alike to `name`, or NO_ITEM. Start with NO_ITEM. */
uint32_t names_next_alike(const TextList *names, const HashIndex *alike, Span name, uint32_t after);
/* Is `name` this column's, or alike to it without being that of another of `columns`? */
bool name_stands_for(const char *name, const char *column, const TextList *columns);

#endif

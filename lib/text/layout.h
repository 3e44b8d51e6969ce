/* How a text is laid out: all that is needed to split its records and to echo them. */
#ifndef ESN_TEXT_LAYOUT_H
#define ESN_TEXT_LAYOUT_H

#include "base/buffer.h"
#include "base/names.h"

typedef enum { FORMAT_DELIMITED, FORMAT_JSON_LINES, FORMAT_LINE_PROTOCOL } TextFormat;
extern const char *const text_format_names[]; /* ends with NULL */

/* Owns all that it points to. Start from {0}. */
typedef struct {
    TextFormat format;
    TextList names; /* the data columns; for the other formats, the first record's fields */
} Layout;

/* For the state stream. Decoding trusts nothing. */
void layout_encode(const Layout *layout, Buffer *out);
bool layout_decode(Layout *layout, Span encoded, Error *error);
bool layout_copy(Layout *copy, const Layout *layout, Error *error);
void layout_free(Layout *layout);

/* Can `later`'s records be echoed under `first`'s header? If not, the error says how they differ.
 */
bool layout_continues(const Layout *first, const Layout *later, Error *error);

/* Splits an option's COLS: comma-separated, quoted as in CSV. */
bool names_split(const char *list, TextList *names, Error *error);
/* The inverse, for one name. */
void names_add_quoted(Buffer *out, const char *name);

#endif

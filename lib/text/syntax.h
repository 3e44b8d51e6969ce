/* What differs between the formats. A new one is a file that defines a Syntax, and a table row. */
#ifndef ESN_TEXT_SYNTAX_H
#define ESN_TEXT_SYNTAX_H

#include "text/layout.h"

/* Of two parts of a record with one name, the later kind here is the one meant. */
typedef enum { PART_ABSENT, PART_CONTAINER, PART_BUILT_IN, PART_TAG, PART_FIELD } PartKind;

/* How far a well-formed record shows its format. The lines above a table can look like some. */
typedef enum {
    LIKENESS_NONE,
    LIKENESS_IF_WANTED, /* only by giving a wanted field a number */
    LIKENESS_LIKELY,    /* by that, or if no table follows */
    LIKENESS_CERTAIN,
} Likeness;

/* How a part was written. */
typedef struct {
    PartKind kind;
    uint8_t nesting; /* inside so many objects or arrays */
    bool bare;       /* without quotes */
    uint8_t arrays;  /* a bit for each of the outermost eight of those that is an array */
} PartForm;

/* A pass over a record that names its own fields. */
typedef struct {
    /* `name` lasts for the call, and `value` as long as the record. */
    void (*visit)(void *context, Span name, Span value, PartKind kind);
    void *context;
    PartForm form; /* of the part being visited, but for its kind */
    Span unit;     /* that follows it, and is no part of its value */
    Buffer name;
    Buffer room; /* as long as the record; an unescaped value lies where it does in the record */
    size_t insert_at; /* where our fields go */
    bool empty;       /* no field comes before them */
    Likeness likeness;
    char separator, assignment; /* for the Layout */
} Walk;

typedef struct {
    /* NULL for delimited text, whose header has the names. A malformed record is an ERROR_ROW. */
    bool (*walk)(Span record, Walk *walk, Error *error);
    /* Does a quoted text go on in the next line? NULL if none can. */
    bool (*unclosed)(const Layout *layout, Span record);

    /* What goes before a value of ours, starting with one byte that parts it from the last. */
    void (*add_label)(const Layout *layout, Span name, Buffer *out);
    void (*add_text)(const Layout *layout, Span text, Buffer *out);
    const char *opening; /* of a record; line protocol has its series instead */
    const char *closing;
    const char *no_value; /* NULL leaves the field out */
    const char *integer_suffix;
} Syntax;

extern const Syntax delimited_syntax, json_lines_syntax, line_protocol_syntax, labelled_syntax;
extern const Syntax *const syntaxes[FORMAT_COUNT];

bool syntax_walk(const Syntax *syntax, Span record, Walk *walk, Error *error);
void walk_free(Walk *walk);

#endif

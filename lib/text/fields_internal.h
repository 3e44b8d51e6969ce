/* What the parts of lib/text share about the current record. */
#ifndef ESN_TEXT_FIELDS_INTERNAL_H
#define ESN_TEXT_FIELDS_INTERNAL_H

#include "text/fields.h"
#include "text/syntax.h"

/* What the cells read so far showed. It decides whether 1,234 is refused, never what it is worth.
 */
typedef struct {
    char mark;    /* beyond doubt, or 0 */
    char guessed; /* taken as the decimal mark in a doubtful cell, or 0 */
} DecimalMemory;

typedef struct {
    Span name;
    PartKind kind; /* in the current record */
} NamedSlot;

/* In delimited text a slot is the index of a cell; elsewhere, an index into `named`. */
struct Fields {
    const Layout *layout;
    const Syntax *syntax;
    const TextList *markers;
    double marker_values[MAX_MARKERS];
    size_t marker_value_count;
    DecimalMemory *decimal; /* points at `decimal_memory`, which even readers of cells update */
    DecimalMemory decimal_memory;

    Span record;
    Span *cells; /* by slot; delimited ones are as written */
    Walk walk;

    size_t cell_count;   /* of a delimited record, up to the layout's width */
    size_t needed_cells; /* to reach every wanted column */

    TextList names;
    NamedSlot *named;
    size_t named_capacity;
    size_t split_slots; /* how many there were at the last split */
    size_t repeated;    /* a slot that the record fills twice, or NO_SLOT */
    void (*notice)(void *context, Span name);
    void *notice_context;
};

/* The slot of a field with just this name. */
bool fields_want_named(Fields *fields, Span name, size_t *slot, Error *error);

static inline Cells fields_cells(const Fields *fields)
{
    return cells_of(fields->record, fields->layout->separator, fields->layout->joining);
}

#endif

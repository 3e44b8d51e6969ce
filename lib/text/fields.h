/*
 * Picks the wanted cells out of records. The result depends on the layout and the records alone,
 * so a tool that gets the records in frames sees what the tool that read them saw.
 * Errors name the column and the remedy; the caller puts the file and the line in front.
 */
#ifndef ESN_TEXT_FIELDS_H
#define ESN_TEXT_FIELDS_H

#include "text/plant_values.h"
#include "text/syntax.h"

/* What the cells read so far showed. It decides if 1,234 is refused, never its worth. */
typedef struct {
    char mark;    /* beyond doubt, or 0 */
    char guessed; /* taken as the decimal mark in a doubtful cell, or 0 */
    char written; /* that the numbers which we add have, or 0 */
} DecimalMemory;

typedef enum { UNIT_UNSEEN, UNIT_NONE, UNIT_FIXED } UnitState;

/* What followed a column's numbers so far. */
typedef struct {
    uint8_t state; /* a UnitState */
    bool warned;
    char fixed[LONGEST_UNIT + 1];
    char ignored[LONGEST_UNIT + 1]; /* the first of those that may come and go, such as °C */
} UnitMemory;

typedef struct {
    Span name;
    PartKind kind; /* in the current record */
    PartForm last; /* in the last record that had it */
    bool numbered; /* some record had a number there, without quotes */
} NamedSlot;

/* In delimited text a slot is the index of a cell; elsewhere, an index into `named`. */
typedef struct {
    const Layout *layout;
    const Syntax *syntax;
    const TextList *markers;
    double marker_values[MAX_MARKERS];
    size_t marker_value_count;
    DecimalMemory *decimal; /* points at `decimal_memory`, which even readers of cells update */
    DecimalMemory decimal_memory;

    TextList apart;  /* see fields_keep_apart */
    HashIndex alike; /* of the layout's names */

    Span record;
    Span *cells;       /* by slot; delimited ones are as written */
    UnitMemory *units; /* by slot; even readers of cells update them */
    Walk walk;

    size_t cell_count;   /* of a delimited record, up to the layout's width */
    size_t needed_cells; /* to reach every wanted column */

    TextList names;
    NamedSlot *named;
    Buffer named_room, cell_room, unit_room; /* where `named`, `cells` and `units` lie */
    size_t split_slots;                      /* how many there were at the last split */
    size_t repeated;                         /* a slot that the record fills twice, or NO_SLOT */
    bool news;
    void (*notice)(void *context, Span name);
    void *notice_context;
    /* May be set, to hear of a doubtful reading in the current record. */
    void (*warn)(void *context, const char *text);
    void *warn_context;
} Fields;

/* `layout` and `markers` (--na) must outlive it. */
Fields *fields_open(const Layout *layout, const TextList *markers, Error *error);
/* In place of those that it was opened with. */
bool fields_set_markers(Fields *fields, const TextList *markers, Error *error);
void fields_close(Fields *fields);

typedef enum { COLUMN_REQUIRED, COLUMN_OPTIONAL } ColumnNeed;

#define NO_SLOT SIZE_MAX

/*
 * Gives the slot through which a column's cells are read; one column always has one slot.
 * An optional column that the header lacks gets NO_SLOT, whose cell is always missing.
 */
bool fields_want(Fields *fields, const Column *column, ColumnNeed need, size_t *slot, Error *error);
/* Of the columns given to this, none is matched with another for being spelt alike, as T and t are.
 */
bool fields_keep_apart(Fields *fields, const Column *column, Error *error);
/* The slot of a field with just this name. */
bool fields_want_named(Fields *fields, Span name, size_t *slot, Error *error);
/* What this text calls the column. */
const char *fields_name(const Fields *fields, size_t slot);
/* Records whether a column as typed turned out to be a name or a position, and takes that name. */
bool fields_settle(const Fields *fields, size_t slot, Column *column, Error *error);

/* Makes `record`, which must stay valid, the current one. A malformed record is an ERROR_ROW. */
bool fields_split(Fields *fields, Span record, Error *error);
/* For a look at every column: a name that the record repeats has its last value. */
bool fields_split_leniently(Fields *fields, Span record);
/* Is each cell ended by one separator? */
static inline bool fields_are_separated(const Fields *fields)
{
    return !fields->syntax->walk && fields->layout->separator != BLANKS;
}
/* If so, this splits a record that is unquoted and just as wide as the header, and no other. */
bool fields_split_whole(Fields *fields, Span record);

/*
 * Has fields_split name each field of a JSON or line-protocol record that has no slot. To read
 * one, want it once the split is over, and split again.
 */
void fields_on_unwanted(Fields *fields, void (*notice)(void *context, Span name), void *context);

/* Does a JSON or line-protocol record have a field that the first one did not? */
bool fields_have_news(Fields *fields);
/* False when a JSON or line-protocol record lacks the field altogether. */
bool fields_present(const Fields *fields, size_t slot);
/* NaN when missing. Text, an infinity, a huge value or a change of unit is an ERROR_ROW. */
bool fields_number(const Fields *fields, size_t slot, double *value, Error *error);
/* For a cell that goes unread: sets its column's unit as fields_number would, if none is set. */
void fields_learn_unit(const Fields *fields, size_t slot);
/* Has the cell a unit, or a word such as "on"? Then it is no time, though it gives a number. */
bool fields_is_plant_value(const Fields *fields, size_t slot);
/* For fields_split: the slot's value is followed by a unit that the format leaves out. */
void fields_ignore_unit(const Fields *fields, size_t slot, Span unit);
/* As fields_number, for a text beside the current record. False unless it is beyond all doubt. */
bool fields_plain_number(const Fields *fields, Span text, double *value);
/* Unquoted and unescaped. */
Span fields_text(const Fields *fields, size_t slot);
/* Empty, NA, NaN, null or a marker. */
bool fields_missing(const Fields *fields, size_t slot);

#endif

/* The columns of values that have been met, and which of them are written. */
#ifndef ESN_RESAMPLE_VALUE_COLUMNS_H
#define ESN_RESAMPLE_VALUE_COLUMNS_H

#include "base/limits.h"
#include "resample/aggregate.h"
#include "text/chunk.h"
#include "text/fields.h"

/* Checkpoints store these numbers. */
typedef enum { CONTENT_NONE, CONTENT_NUMBERS, CONTENT_TEXT } Content;

typedef struct ValueColumn {
    char *name;
    size_t name_length;
    struct ValueColumn *successor; /* what was looked up after it, the last time */
    How how;
    Content earlier; /* by the checkpoint */
    bool asked;      /* by --columns */
    bool expected;   /* it is written even while it has no number */
    bool written, too_late;
    uint64_t numbers, words;
    Quoted first_word;
    UnitMemory unit; /* in long rows, where all values share a slot */
} ValueColumn;

/* --by. */
typedef struct {
    How usual;
    TextList names;
    HashIndex alike;
    How hows[MAX_COLUMNS];
} HowRules;

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    const HowRules *rules;
    const Reporter *reporter;
    bool only_asked;

    ValueColumn *items; /* room for MAX_COLUMNS, so they never move */
    size_t count;
    ValueColumn *expected, *latest; /* of the next look-up, and of the last */
    TextList names;                 /* of the items */
    HashIndex alike;
    TextList reserved; /* the output's other columns */
    bool by_name;      /* no header gives them an order */
    bool all_expected; /* in a feed, a sensor that has no number yet may get one */
    bool resumed;      /* an earlier run wrote rows */
    const ValueColumn *written[MAX_COLUMNS];
    size_t written_count;
} ValueColumns;

bool value_columns_open(ValueColumns *columns, Error *error);
void value_columns_close(ValueColumns *columns);

/* Adds the column if it is new. One too many is an ERROR_ROW. */
ValueColumn *value_columns_find(ValueColumns *columns, Span name, Error *error);

/* Sensors mostly take turns in one order, or come in runs, so a guess saves hashing the name. */
static inline ValueColumn *value_columns_guess(ValueColumns *columns, Span name)
{
    ValueColumn *column = columns->expected;
    if (!column || !span_equal_quickly((Span){column->name, column->name_length}, name))
        return NULL;
    columns->latest = column;
    columns->expected = column->successor;
    return column;
}

bool value_columns_has(const ValueColumns *columns, Span name);
/* Once the rules' names are settled: a checkpoint's columns must keep their HOW. */
bool value_columns_apply_rules(ValueColumns *columns, Error *error);

Content value_columns_content(const ValueColumn *column);
/* By what it has held so far, should the column be written? */
bool value_columns_deserves(const ValueColumns *columns, const ValueColumn *column);
/* Brings `written` up to date. Once a header is out, newcomers can only be reported. */
void value_columns_choose(ValueColumns *columns, bool header_is_out);
/* Says what was left out. */
void value_columns_report(const ValueColumns *columns);

#endif

/* Writes records back in their own dialect, with our columns added. */
#ifndef ESN_TEXT_ECHO_H
#define ESN_TEXT_ECHO_H

#include "text/made_record.h"

typedef enum { VALUE_NONE, VALUE_NUMBER, VALUE_INTEGER, VALUE_TEXT } ValueKind;

typedef struct {
    ValueKind kind;
    union {
        double number; /* finite */
        uint64_t integer;
        Span text;
    };
} Value;

typedef struct Echo Echo;

/*
 * Echoes the records that `fields` splits, with a value for each of `added`. Refuses a name that
 * the text already has; where records name their own fields, echo_record does.
 */
Echo *echo_open(Fields *fields, const TextList *added, Error *error);
void echo_close(Echo *echo);

/* Nothing, in a format without a header. */
void echo_header(const Echo *echo, Buffer *out);
bool echo_record(const Echo *echo, const Value *values, Buffer *out, Error *error);
/* The same for a delimited record just as wide as the header, and finite numbers, rounded. */
void echo_numbers(const Echo *echo, Span record, const double *numbers, unsigned digits,
                  Buffer *out);
/* A row that no input gave: its cells are missing, but for these. */
void echo_generated(const Echo *echo, MadeCells cells, const Value *values, Buffer *out);

/* For text frames: the current delimited record, with just as many cells as the header. */
void echo_cells(const Fields *fields, Buffer *out);
/* The decimal mark for our numbers. `learned` starts at 0, and keeps the first that is shown. */
char echo_mark(const Fields *fields, char *learned);

static inline const char *empty_cell(const Layout *layout)
{
    return layout->separator == BLANKS ? "NA" : "";
}

#endif

/* The frame of a record that no input gave, in a format whose records name their own fields. */
#ifndef ESN_TEXT_MADE_RECORD_H
#define ESN_TEXT_MADE_RECORD_H

#include "text/fields.h"

/* In place of a slot: line protocol's measurement and tags, as line_protocol_series gives them. */
#define SERIES_SLOT (NO_SLOT - 1)

/* It is written as the text last wrote that slot: nested or flat, in quotes or bare. */
typedef struct {
    size_t slot;
    Span text;
    bool is_key; /* in line protocol, a tag even if it came as a field */
} MadeCell;

typedef struct {
    const MadeCell *items;
    size_t count;
} MadeCells;

/*
 * Up to the caller's own fields, each of which starts with the syntax's add_label. True if the
 * record has no field yet, so that the first label must lose its first byte.
 */
bool made_record_begin(const Fields *fields, MadeCells cells, Buffer *out);
/* The rest, with line protocol's timestamp and the line end. */
void made_record_end(const Fields *fields, MadeCells cells, Buffer *out);

#endif

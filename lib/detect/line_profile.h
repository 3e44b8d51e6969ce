/* What a line looks like when cut at a given separator. */
#ifndef ESN_DETECT_LINE_PROFILE_H
#define ESN_DETECT_LINE_PROFILE_H

#include "detect/hints.h"

typedef enum { CELL_EMPTY, CELL_MISSING, CELL_NUMBER, CELL_TIME, CELL_TEXT, CELL_KINDS } CellKind;

typedef struct {
    uint32_t cells;
    uint32_t joined_cells; /* with a date and its time of day as one */
    uint32_t filled;       /* up to the last that is not empty */
    uint32_t regular;      /* up to the last of those that is no occasional name */
    uint32_t valued;       /* up to the last number, time or missing value */
    uint32_t kinds[CELL_KINDS];
    uint32_t values;       /* numbers and times */
    uint32_t plant_values; /* texts such as "on" or "44%", which a header may have too */
    uint32_t matches;      /* names of wanted columns */
    uint32_t reach;        /* up to the last of those */
    CellKind first;
    bool mixed;       /* a cell holds what may be the real separator */
    bool setting;     /* such as "Serial: 12" */
    bool property;    /* it starts with a label such as "Firmware Version" */
    bool timed;       /* it starts with a name such as "time" that is not a wanted one */
    bool wordy_first; /* the first cell is text without a digit */
    bool heading;     /* it starts as a header would, even if numbers follow */
} LineProfile;

CellKind cell_kind(const Hints *hints, Span cell);
bool is_plant_value(Span cell);
LineProfile line_profile(const Hints *hints, Span line, char separator);

static inline bool is_value(CellKind kind)
{
    return kind != CELL_EMPTY && kind != CELL_TEXT;
}

bool is_comment(Span line);
/* Nothing but separators and spaces, or a Markdown code fence. */
bool is_filler(Span line, char separator);
/* A header that stands behind a comment's mark, without it. */
Span uncommented(Span line, char separator);

#endif

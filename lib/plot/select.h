/* What is to be drawn of a text: a panel for each of the chosen predictions. */
#ifndef ESN_PLOT_SELECT_H
#define ESN_PLOT_SELECT_H

#include "plot/panel.h"
#include "plot/watched.h"
#include "record/time_reader.h"

enum { MAX_LAST_ROWS = 1000000 };

#define ANY_HORIZON UINT32_MAX

typedef struct {
    TextList targets; /* none is all */
    unsigned horizon;
    uint64_t from, to;   /* rows, from 1 */
    unsigned last;       /* 0 is all */
    TimeColumn time;     /* no name: x is the row's number */
    const char *history; /* a path, or NULL */
} SelectOptions;

typedef struct {
    Panel panels[MAX_PANELS]; /* one for each of the aligner's outputs */
    size_t count, matches;
    const SelectOptions *choice;
    TimeReader time;
    Stamp stamp;         /* of the last row that was drawn */
    uint64_t stamp_line; /* every panel asks for it */
    bool timed;          /* x is a time */
    Aligner aligner;
    WatchSlots watch;

    /* Of a forecast table. With one origin, every horizon is drawn; with more, one. */
    uint64_t origins;
    Stamp origin; /* the first */
    Quoted origin_text;
    uint32_t horizon; /* the furthest of the first origin's that are wanted */
} Selection;

/* It is an error if there is nothing to draw. Free it even if this fails. */
bool selection_read(Selection *selection, Input *input, const AlignOptions *options,
                    const SelectOptions *choice, Error *error);
void selection_free(Selection *selection);

#endif

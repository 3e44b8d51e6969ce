/* What is to be drawn of a text: a trace for each of the chosen predictions. */
#ifndef ESN_PLOT_SELECT_H
#define ESN_PLOT_SELECT_H

#include "plot/downsample.h"
#include "score/align.h"

enum { MAX_PANELS = 6, MAX_LAST_ROWS = 1000000 };

#define ANY_HORIZON UINT32_MAX

typedef struct {
    TextList targets; /* none is all */
    unsigned horizon;
    uint64_t from, to; /* rows, from 1 */
    unsigned last;     /* 0 is all */
    Column time;       /* no name: x is the row's number */
} PanelChoice;

typedef struct {
    const Prediction *prediction;
    Trace *trace;
    uint64_t rows, kept;
    PlotRow *latest; /* a ring, with --last */
} Panel;

typedef struct {
    Panel items[MAX_PANELS];
    size_t count, matches;
    const PanelChoice *choice;
    size_t time_slot;
    Aligner aligner;
} Panels;

/* It is an error if there is nothing to draw. Free it even if this fails. */
bool panels_read(Panels *panels, Input *input, const AlignOptions *options,
                 const PanelChoice *choice, Error *error);
void panels_free(Panels *panels);

#endif

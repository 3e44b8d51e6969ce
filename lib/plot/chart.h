/* Turns the selected panels into a picture, by way of a gnuplot script. */
#ifndef ESN_PLOT_CHART_H
#define ESN_PLOT_CHART_H

#include "plot/select.h"

typedef enum { CHART_TEXT, CHART_SVG, CHART_PNG, CHART_UNSAID } ChartType;
extern const char *const chart_type_names[]; /* ends with NULL */

typedef struct {
    unsigned width, height; /* in characters or pixels; 0 is the default */
} ChartSize;

typedef struct {
    ChartType type;
    ChartSize size;
    const char *title; /* or NULL */
    bool fitted;       /* the size is the terminal's, not the user's */
    bool colour;       /* of text */
} Chart;

/* Takes the type from the extension of `path`, which may be NULL, and checks the size. */
bool chart_settle(Chart *chart, const char *path, Error *error);
/* If `fd` is a terminal, text gets its size and its colours. */
void chart_suit_terminal(Chart *chart, int fd);

bool chart_draw(const Chart *chart, const Selection *selection, Buffer *out, Error *error);

#endif

/* --history: the true values around a forecast, from the text that it was made from. */
#ifndef ESN_PLOT_HISTORY_H
#define ESN_PLOT_HISTORY_H

#include "plot/panel.h"
#include "score/align.h"

/*
 * Gives each of the aligner's outputs, in `panels`, the last `count` rows up to `origin`, and the
 * true values of its forecast where the text goes on. `time` may have no name.
 */
bool history_read(const char *path, const Aligner *aligner, const TimeColumn *time,
                  const Stamp *origin, size_t count, Panel *panels, Error *error);

#endif

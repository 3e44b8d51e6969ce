/* Runs gnuplot, with no shell between, and keeps users' text from meaning anything to it. */
#ifndef ESN_PLOT_GNUPLOT_H
#define ESN_PLOT_GNUPLOT_H

#include "base/buffer.h"

/* A string literal that shows as `text`, shortened if it is long, on a `noenhanced` terminal. */
void gnuplot_add_string(Buffer *script, Span text);

/* Fails unless gnuplot can be run, so that a long stream is not read in vain. */
bool gnuplot_check(Error *error);

/* Adds what the script draws to `picture`. */
bool gnuplot_run(Span script, Buffer *picture, Error *error);

#endif

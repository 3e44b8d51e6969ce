/* The shell commands that make a tuned readout again, without the search. */
#ifndef ESN_TUNE_REBUILD_H
#define ESN_TUNE_REBUILD_H

#include "tune/tuner.h"

/* esn-gen's options for it, each after a space. */
void recipe_add_options(Buffer *out, const Recipe *recipe);
void outlook_add_options(Buffer *out, const OutlookSettings *outlook);

/* Two indented lines. `inputs` has the names and rules as they were typed. */
void rebuild_add_commands(Buffer *out, const Tuner *tuner, const Spec *inputs);

#endif

/* --like: takes from a readout whatever the command line leaves unsaid. */
#ifndef ESN_CLI_LIKE_H
#define ESN_CLI_LIKE_H

#include "cli/model_options.h"

/* Start from {0}. Without a path, nothing here does anything. */
typedef struct {
    const char *path;
    Spec spec;
    Readout readout;
} Like;

void like_option_add(Tool *tool, Like *like);
/* After parsing: loads it, and takes its goal and its key. Close it even if this fails. */
bool like_open(Like *like, Tool *tool, bool keeps_spec, GoalRequest *request, KeyOptions *keys);
void like_close(Like *like);

/* For a new spec: the inputs and their rules, before input_options_finish, and the size. */
bool like_take_inputs(const Like *like, Tool *tool, InputNames *names, Spec *spec, Recipe *recipe);

/* For a fit to so many rows. Those that a search would find again are left to it. */
BandPenalties like_penalties(const Like *like, uint64_t rows);

#endif

/* The options that describe a model, which esn-gen, esn-fit and esn-tune share. */
#ifndef ESN_CLI_MODEL_OPTIONS_H
#define ESN_CLI_MODEL_OPTIONS_H

#include "cli/tool.h"
#include "fit/readout.h"
#include "flow/calibrate.h"
#include "flow/goal_request.h"

/* The inputs as they were typed. Start from {0}. */
typedef struct {
    TextList all, angles, categorical, known;
} InputNames;

/* --inputs, --angle, --categorical, --na, --missing, --time and --max-gap. */
void input_options_add(Tool *tool, InputNames *names, Spec *spec);
/* After parsing: makes the spec's inputs, and frees `names`. */
bool input_options_finish(InputNames *names, Spec *spec, Error *error);

/* --seed, --units and --precision, and with `all` the rest of a recipe. Blanks it first. */
void recipe_options_add(Tool *tool, Recipe *recipe, bool all);
/* As its option takes it. Nothing if it is not given. */
void setting_add_text(Buffer *out, const Setting *setting, const Recipe *recipe);

/* --target, --horizon, --washout, --min, --max and --classify. */
void goal_options_add(Tool *tool, GoalRequest *request);
/* --threads, which starts as the number of cores. */
void threads_option_add(Tool *tool, unsigned *threads);

/* --ridge and --penalty. */
void penalty_options_add(Tool *tool, BandPenalties *penalty);
/* The option that restates `penalty`, such as "--penalty 0.1,inf". */
void penalty_add_text(Buffer *out, Penalty penalty);
/* The same for all of a readout's bands. */
void penalties_add_text(Buffer *out, const Readout *readout);

#endif

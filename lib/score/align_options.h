/* The options of the tools that read predictions. */
#ifndef ESN_SCORE_ALIGN_OPTIONS_H
#define ESN_SCORE_ALIGN_OPTIONS_H

#include "cli/tool.h"
#include "score/align.h"

/* Adds --key, --na and the reading options to the tool's own, and then is tool_parse. */
void align_options_parse(Tool *tool, AlignOptions *options, int argc, char **argv);
void align_options_free(AlignOptions *options);

#endif

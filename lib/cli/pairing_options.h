/* The options of the tools that read predictions. */
#ifndef ESN_CLI_PAIRING_OPTIONS_H
#define ESN_CLI_PAIRING_OPTIONS_H

#include "cli/tool.h"
#include "flow/pairing.h"

/* Adds --key, --na and the reading options to the tool's own, and then is tool_parse. */
void pairing_options_parse(Tool *tool, PairingOptions *options, int argc, char **argv);
void pairing_options_free(PairingOptions *options);

#endif

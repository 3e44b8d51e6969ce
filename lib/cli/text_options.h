/* The options of every tool that reads text. */
#ifndef ESN_CLI_TEXT_OPTIONS_H
#define ESN_CLI_TEXT_OPTIONS_H

#include "cli/tool.h"
#include "flow/keys.h"
#include "record/records.h"

/* Also points `text` at the tool's reporter. */
void text_options_add(Tool *tool, TextOptions *text);

/* --key and --key-memory. */
void key_options_add(Tool *tool, KeyOptions *keys);

#endif

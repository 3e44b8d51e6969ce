/*
 * Ranks what a readout's predictions lean on. The whole model runs twice on made-up inputs, with
 * one thing changed, so what flows through the units and the mixers counts too.
 */
#ifndef ESN_INFO_IMPORTANCE_H
#define ESN_INFO_IMPORTANCE_H

#include "info/any_file.h"

bool describe_importance(Buffer *out, const AnyFile *file, bool json, Error *error);

#endif

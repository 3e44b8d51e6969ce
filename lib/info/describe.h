/* What esn-info says of a file. */
#ifndef ESN_INFO_DESCRIBE_H
#define ESN_INFO_DESCRIBE_H

#include "base/output.h"
#include "info/any_file.h"

void describe_file(Buffer *out, const AnyFile *file, bool json);

#endif

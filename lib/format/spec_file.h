/* Specs. Streams, readouts and sums embed one byte for byte; its digest is of those bytes. */
#ifndef ESN_FORMAT_SPEC_FILE_H
#define ESN_FORMAT_SPEC_FILE_H

#include "format/container.h"
#include "reservoir/generate.h"
#include "reservoir/spec.h"

bool spec_write(Output *output, const Spec *spec, Error *error);

/* `spec` starts from {0}, and is to be freed even after a failure. `max_memory` 0 is no limit. */
bool spec_read(FrameReader *reader, uint64_t max_memory, Spec *spec, Error *error);

/* Checks the frames of an embedded spec and gives its digest, without keeping it. */
bool spec_pass_over(Input *input, Digest *digest, Error *error);

/*
 * For an embedded spec. If `spec` is still empty it is read. Otherwise the embedded one is passed
 * over and must have the same digest; `owner` says whose spec that is, as in "the readout".
 */
bool spec_read_or_match(FrameReader *reader, uint64_t max_memory, Spec *spec, const char *owner,
                        Error *error);

#endif

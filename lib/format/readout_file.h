/* Readouts, each with its spec inside. */
#ifndef ESN_FORMAT_READOUT_FILE_H
#define ESN_FORMAT_READOUT_FILE_H

#include "fit/readout.h"
#include "format/container.h"

bool readout_write(Output *output, const Spec *spec, const Readout *readout, Error *error);

/*
 * `readout` starts from {0}. So does `spec`, or else it is the one that the file must hold. Both
 * are to be freed even after a failure.
 */
bool readout_read(FrameReader *reader, uint64_t max_memory, Spec *spec, Readout *readout,
                  Error *error);
/* The whole of a file: a readout or, if `readout` is NULL, a spec. */
bool model_load(Spec *spec, Readout *readout, const char *path, uint64_t max_memory, Error *error);

/* Tells one training from another. */
Digest readout_fingerprint(const Readout *readout);

#endif

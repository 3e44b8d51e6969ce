/* --state: saves and restores a Resampler, which is the `context` of these StateFile callbacks. */
#ifndef ESN_RESAMPLE_RESUME_H
#define ESN_RESAMPLE_RESUME_H

#include "format/container.h"

bool resampler_save(void *context, FrameWriter *writer, Error *error);
bool resampler_restore(void *context, FrameReader *reader, Error *error);

#endif

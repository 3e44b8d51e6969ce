/* A Watcher to and from its checkpoint, as a StateFile calls them. */
#ifndef ESN_WATCH_RESUME_H
#define ESN_WATCH_RESUME_H

#include "format/container.h"

bool watcher_save(void *context, FrameWriter *writer, Error *error);
/* Before any text. It trusts nothing. */
bool watcher_restore(void *context, FrameReader *reader, Error *error);

#endif

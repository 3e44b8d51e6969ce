/* The file behind --state: one process at a time may use it, and it is replaced whole. */
#ifndef ESN_RESUME_STATE_FILE_H
#define ESN_RESUME_STATE_FILE_H

#include "format/container.h"

#define START_COLD "remove it to start cold, or give another --state"

/* The owner sets the first group, and the rest start from {0}. */
typedef struct {
    const char *path;
    bool (*read)(void *context, FrameReader *reader, Error *error);
    bool (*write)(void *context, FrameWriter *writer, Error *error);
    void *context;

    int lock_fd;
    Output pending;
} StateFile;

/* Takes the lock, and calls `read` if there is a file. */
bool state_file_open(StateFile *file, Error *error);
/* Saving has two steps, so that the file is replaced only once the output is safe. */
bool state_file_prepare(StateFile *file, Error *error);
bool state_file_commit(StateFile *file, Error *error);
void state_file_close(StateFile *file);

#endif

/* Buffered writing. A regular file appears whole or not at all. */
#ifndef ESN_BASE_OUTPUT_H
#define ESN_BASE_OUTPUT_H

#include "base/buffer.h"

enum { OUTPUT_SPILL_BYTES = 64 * 1024 };

/* Writers append to `buffer`, then call output_spill. With {0}, the bytes stay in `buffer`. */
typedef struct {
    Buffer buffer;
    const char *name; /* for messages */
    int fd;           /* 0 when in memory */
    char *temporary;  /* renamed to `destination` by output_commit */
    char *destination;
} Output;

/* Where the symbolic links at the end of `path` lead, even if nothing is there yet. Free it. */
char *path_followed(const char *path, Error *error);

/* NULL or "-" is stdout. Devices and pipes are written in place. */
bool output_open(Output *output, const char *path, Error *error);
/* For a caller that holds a lock on `path`: a fixed temporary name, so kills leave no litter. */
bool output_open_locked(Output *output, const char *path, Error *error);
/* For bulky data: lets the two ends of a pipe run longer between waking each other. */
void output_widen_pipe(const Output *output);
bool output_flush(Output *output, Error *error);

/* Flushes once enough has piled up. */
static inline bool output_spill(Output *output, Error *error)
{
    bool due = output->buffer.length >= OUTPUT_SPILL_BYTES || output->buffer.failed;
    return !due || output_flush(output, error);
}

/* Flushes; a file is then synced, closed and renamed into place. */
bool output_commit(Output *output, Error *error);
/* Frees, and removes a temporary file that was not committed. */
void output_close(Output *output);

#endif

/* A text that can be read more than once. A pipe is first copied to a nameless temporary file. */
#ifndef ESN_BASE_REREADABLE_H
#define ESN_BASE_REREADABLE_H

#include "base/input.h"

/* Start from {path}. */
typedef struct {
    const char *path;
    bool copied;
    Input copy;
} Rereadable;

typedef bool TextReader(void *context, Input *input, Error *error);

/* Calls `read` on the text, from its start. */
bool rereadable_read(Rereadable *text, TextReader *read, void *context, Error *error);
void rereadable_close(Rereadable *text);

/* TMPDIR, or /tmp. */
const char *temporary_folder(void);
/* A file there that goes when it is closed. Negative after a failure. */
int open_nameless(void);

#endif

/* --save: writes the adapted readout, but never over one that somebody else has put there since. */
#ifndef ESN_APPLY_SAVER_H
#define ESN_APPLY_SAVER_H

#include "flow/applier.h"

/* The caller sets the path, and the rest start from {0}. */
typedef struct {
    const char *path;
    Digest known; /* of the file that may be replaced */
    bool told;    /* that it is another now */
} Saver;

/* Of a regular file's bytes; all zero if there is none. Take it before the file is loaded. */
Digest file_digest(const char *path);

/* A file with this digest is now the readout in use, so --save may replace it. */
void saver_follow(Saver *saver, const Digest *loaded);
bool saver_save(Saver *saver, Applier *applier, Error *error);

#endif

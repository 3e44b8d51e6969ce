/* esn-watch's way of a row: from a text, through its key's sensor, to the output. */
#ifndef ESN_WATCH_WATCHER_H
#define ESN_WATCH_WATCHER_H

#include "base/output.h"
#include "record/stamp_cache.h"
#include "text/echo.h"
#include "watch/columns.h"
#include "watch/roster.h"

typedef struct {
    TextOptions text;
    TimeColumn time;
    KeyOptions keys;
    TextList inputs, markers;
    double sensitivity;
    bool events;
    uint64_t max_memory;
} WatchOptions;

/* Start from {0}, and keep it in place. */
typedef struct {
    WatchOptions *options;
    Output *output;
    WatchColumns columns;
    Roster roster;
    ReaderMemory memory;
    Column key; /* as the checkpoint or the first text has it */
    bool has_key_settled;

    /* the last text that had a layout */
    Records records;
    TimeReader times;
    StampCache cache;
    Stamp stamp;
    KeyReader keys;
    Echo *echo;
    Layout first_layout;
    bool header_is_out;
    uint64_t rows, timeless, overlaps;

    Buffer readings, cause;
} Watcher;

/* Close it even if this fails. */
bool watcher_open(Watcher *watcher, WatchOptions *options, Output *output, Error *error);
bool watcher_read(Watcher *watcher, Input *input, Error *error);
void watcher_close(Watcher *watcher);

#endif

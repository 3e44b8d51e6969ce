/* Reads and checks a whole file of any kind, keeping what there is to say about it. */
#ifndef ESN_INFO_ANY_FILE_H
#define ESN_INFO_ANY_FILE_H

#include "fit/readout.h"
#include "format/checkpoint_file.h"
#include "format/grid_file.h"
#include "format/watch_file.h"

/* Start from {0}. Concatenated streams, or sums, are counted together. */
typedef struct {
    FileKind kind;
    Spec spec;
    Readout readout;
    Goal sums_goal;
    CheckpointHead checkpoint;
    GridHead grid;
    WatchHead watch;
    uint64_t rows, sequences, shards;
    bool interrupted;
} AnyFile;

static inline bool any_file_has_spec(const AnyFile *file)
{
    return file->kind != FILE_GRID && file->kind != FILE_WATCH;
}

/* Free the file even after a failure. */
bool any_file_read(AnyFile *file, Input *input, uint64_t max_memory, Error *error);
void any_file_free(AnyFile *file);

#endif

/* Sums files: the spec, the goal, which shards went in, and the normal equations. */
#ifndef ESN_FORMAT_SUMS_FILE_H
#define ESN_FORMAT_SUMS_FILE_H

#include "format/container.h"
#include "outlook/band_sums.h"

enum { MAX_SHARDS = 1 << 16 };

/* Owns `ids`. Start from {0}. */
typedef struct {
    Digest *ids;
    size_t count;
} ShardList;

bool sums_write(Output *output, const Spec *spec, const Goal *goal, const ShardList *shards,
                Sums *sums, Error *error);

bool band_sums_write(Output *output, const ShardList *shards, const BandSums *sums, Error *error);

/* The last step of sums_write, from the SUMS frame on. */
bool sums_write_rest(FrameWriter *writer, Sums *sums, Error *error);

/* Reading has two steps, so that the caller can refuse a file before its bulk is allocated. */
bool sums_read_start(FrameReader *reader, uint64_t max_memory, Spec *spec, const char *owner,
                     Goal *goal, ShardList *shards, Error *error);

double sums_rest_bytes(const Spec *spec, const Goal *goal);
/* `spec` and `goal` must outlive the sums, which have many folds if the spec's size allows. */
Sums *sums_read_rest(FrameReader *reader, const Spec *spec, const Goal *goal, Error *error);

/* The second step for a banded goal adds the file's rows to `sums`, and their number to `rows`. */
bool band_sums_read_rest(FrameReader *reader, BandSums *sums, uint64_t *rows, Error *error);

#endif

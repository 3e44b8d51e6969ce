/* A time is dear to read, and mostly has its neighbour's hour, or all its text. */
#ifndef ESN_RECORD_STAMP_CACHE_H
#define ESN_RECORD_STAMP_CACHE_H

#include "record/time_reader.h"

/* Start from {0}, and free `text`. */
typedef struct {
    Buffer text;  /* of the last stamp that was read in full, if one cell had it all */
    size_t tail;  /* where its offset starts; 0 unless it is ISO 8601 and needs no zone */
    int64_t hour; /* when its hour began */
    int64_t micros;
} StampCache;

/* As time_reader_read, into the same `stamp` each time. Its `seconds` are not kept up. */
bool stamp_cache_read(StampCache *cache, TimeReader *times, Stamp *stamp, Error *error);

#endif

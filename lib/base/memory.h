/* Allocation with checked sizes. Everything returned here is released with free(). */
#ifndef ESN_BASE_MEMORY_H
#define ESN_BASE_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { VECTOR_BYTES = 64 };

/* Zeroed. A count of zero still gives a pointer. */
void *allocate(size_t count, size_t size, Error *error);
/* Zeroed, aligned to VECTOR_BYTES, and followed by that many spare bytes. */
void *allocate_vectors(size_t count, size_t size, Error *error);
char *copy_text(Span text, Error *error);

/* Refuses a job that needs more than `limit` bytes; 0 is no limit. A double cannot overflow. */
bool memory_allows(uint64_t limit, double needed, const char *remedy, Error *error);
/* What `limit` leaves after `needed`; infinite without a limit. */
double memory_left(uint64_t limit, double needed);

static inline size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif

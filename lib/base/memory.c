#include "base/memory.h"

#include <math.h>

#define MEBIBYTE (1024.0 * 1024.0)

/* The programs, their stacks and their I/O buffers. */
#define FIXED_BYTES (2 * MEBIBYTE)

static void *out_of_memory(size_t count, size_t size, Error *error)
{
    error_set(error, ERROR_MEMORY, "out of memory for %.1f MiB more; free some, or use fewer units",
              (double)count * (double)size / MEBIBYTE);
    return NULL;
}

static bool is_absurd(size_t count, size_t size)
{
    return size != 0 && count > SIZE_MAX / 2 / size;
}

void *allocate(size_t count, size_t size, Error *error)
{
    void *memory = is_absurd(count, size) ? NULL : calloc(max_size(count, 1), max_size(size, 1));
    return memory ? memory : out_of_memory(count, size, error);
}

void *allocate_vectors(size_t count, size_t size, Error *error)
{
    if (is_absurd(count, size))
        return out_of_memory(count, size, error);
    size_t bytes = round_up(count * size, VECTOR_BYTES) + VECTOR_BYTES;
    void *memory = aligned_alloc(VECTOR_BYTES, bytes);
    return memory ? memset(memory, 0, bytes) : out_of_memory(count, size, error);
}

char *copy_text(Span text, Error *error)
{
    char *copy = allocate(text.length + 1, 1, error);
    if (copy && text.length > 0)
        memcpy(copy, text.text, text.length);
    return copy;
}

double memory_left(uint64_t limit, double needed)
{
    return limit == 0 ? INFINITY : (double)limit - FIXED_BYTES - ceil(needed);
}

bool memory_allows(uint64_t limit, double needed, const char *remedy, Error *error)
{
    if (memory_left(limit, needed) >= 0)
        return true;
    error_set(error, ERROR_MEMORY,
              "this job needs about %.1f MiB, and --max-memory allows %.1f; raise it%s%s",
              (needed + FIXED_BYTES) / MEBIBYTE, (double)limit / MEBIBYTE, remedy ? ", or " : "",
              remedy ? remedy : "");
    return false;
}

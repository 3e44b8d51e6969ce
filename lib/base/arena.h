/*
 * Large working arrays. musl gives each back to the system when it is freed, and the next is then
 * faulted in page by page. A program that makes many can open an arena, which keeps its pages.
 */
#ifndef ESN_BASE_ARENA_H
#define ESN_BASE_ARENA_H

#include <stdint.h>

#include "base/error.h"

/* Zeroed and aligned to VECTOR_BYTES. Outside the arena, pages take no room until they are used. */
double *cells_allocate(size_t count, Error *error);
/* Takes NULL too. Any thread may call either. */
void cells_free(double *cells);

/*
 * It lasts as long as the process, and the heap takes the arrays that do not fit in it. No estimate
 * counts its gaps, so it stays shut under a limit: `max_memory`, or the process's own.
 */
void arena_open(uint64_t max_memory);

#endif

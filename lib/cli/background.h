/* Slow work in a forked child, which sees memory as it was at the fork while we go on. */
#ifndef ESN_CLI_BACKGROUND_H
#define ESN_CLI_BACKGROUND_H

#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "base/error.h"

enum { BACKGROUND_RESULTS = 2 };

/* The owner may set `results`, and the rest start from {0}. */
typedef struct {
    /* What the work changes that we must see too: copied back at its end. A few bytes each. */
    struct iovec results[BACKGROUND_RESULTS];

    pid_t child; /* 0 when there is none */
    int results_fd;
} Background;

typedef enum { WORK_GOES_ON, WORK_DONE, WORK_FAILED, WORK_KILLED } WorkStatus;

/*
 * The child lets go of `unshared` descriptors, heeds no signal but SIGKILL, and dies with us.
 * False if there can be none, as when a copy of our memory and the `work_bytes` that the child adds
 * might not fit in `max_memory`.
 */
bool background_start(Background *background, bool (*work)(void *context), void *context,
                      const int *unshared, size_t unshared_count, size_t work_bytes,
                      uint64_t max_memory);
/* There must be a child. Unless its work goes on, there is none afterwards. */
WorkStatus background_collect(Background *background, bool wait);

#endif

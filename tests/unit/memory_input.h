/* Bytes that a test has made, read as a file is. */
#ifndef ESN_TESTS_MEMORY_INPUT_H
#define ESN_TESTS_MEMORY_INPUT_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/input.h"

static inline void input_open_memory(Input *input, const char *name, Span bytes)
{
    int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd < 0 ||
        (bytes.length > 0 && pwrite(fd, bytes.text, bytes.length, 0) != (ssize_t)bytes.length))
        abort();
    *input = (Input){.name = name, .read_size = SIZE_MAX, .fd = fd};
}

#endif

/* Buffered reading that never asks for more than it needs, so a live row is not held up. */
#ifndef ESN_BASE_INPUT_H
#define ESN_BASE_INPUT_H

#include "base/error.h"

/* So many bytes past the unread ones may be loaded by vector code, and ignored. */
enum { INPUT_SLACK = 64 };

/* Runs before every read: the place to flush, to wait, and to notice signals. */
typedef struct {
    bool (*call)(void *context, int fd, bool may_block, Error *error);
    void *context;
} InputHook;

typedef struct {
    const char *name; /* for messages */
    char *data;
    size_t start, end; /* the unread bytes */
    size_t capacity;
    size_t read_size; /* the most that one read asks for; tests make it small */
    int fd;
    bool may_block;
    bool terminal;
    bool ended;
    bool broken; /* a read failed, though all that came before it is good */
    InputHook hook;
} Input;

/* "-" is stdin. An Input that is {0}, or that failed to open, may be closed. */
bool input_open(Input *input, const char *path, Error *error);
void input_close(Input *input);

/* Moves the unread bytes to the front of the buffer, which is aligned. */
void input_compact(Input *input);

/* Reads once. The unread bytes stay but may move; the caller bounds how many it lets pile up. */
ReadStatus input_more(Input *input, Error *error);

/* READ_END when the input ends with fewer than `count` bytes unread. */
static inline ReadStatus input_need(Input *input, size_t count, Error *error)
{
    ReadStatus status = READ_OK;
    while (status == READ_OK && input->end - input->start < count)
        status = input_more(input, error);
    return status;
}

static inline Span input_unread(const Input *input)
{
    return (Span){input->data ? input->data + input->start : "", input->end - input->start};
}

#endif

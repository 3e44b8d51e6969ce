#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum { READ_BYTES = 128 * 1024 };

bool input_open(Input *input, const char *path, Error *error)
{
    bool standard = strcmp(path, "-") == 0;
    *input = (Input){.name = standard ? "stdin" : path, .read_size = READ_BYTES};
    input->fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return FAIL(error, "%s: cannot open: %s; check the name and the permissions", input->name,
                    strerror(errno));
    input->may_block = !S_ISREG(status.st_mode);
    input->terminal = isatty(input->fd);
    return !S_ISDIR(status.st_mode) || FAIL(error, "%s: is a directory; name a file", input->name);
}

void input_close(Input *input)
{
    if (input->fd > STDIN_FILENO)
        (void)close(input->fd); /* nothing was written, so nothing can be lost */
    free(input->data);
    *input = (Input){0};
}

void input_compact(Input *input)
{
    input->end -= input->start;
    if (input->start > 0)
        memmove(input->data, input->data + input->start, input->end);
    input->start = 0;
}

static bool make_room(Input *input, Error *error)
{
    size_t unread = input->end - input->start;
    if (input->capacity - unread < READ_BYTES / 2) {
        size_t capacity = max_size(READ_BYTES, input->capacity * 2);
        char *data = realloc(input->data, capacity + INPUT_SLACK);
        if (!data)
            return FAIL_MEMORY(error);
        input->data = data;
        input->capacity = capacity;
    }
    input_compact(input);
    return true;
}

static ssize_t fail_read(Input *input, const char *reason, Error *error)
{
    input->broken = true;
    error_set(error, ERROR_DATA, "%s: cannot read: %s; check the device or the file", input->name,
              reason);
    return -1;
}

static ssize_t read_file(Input *input, size_t count, Error *error)
{
    for (;;) {
        InputHook hook = input->hook;
        if (hook.call && !hook.call(hook.context, input->fd, input->may_block, error))
            return -1;
        ssize_t got = read(input->fd, input->data + input->end, count);
        /* A hang-up reads as EIO or as an end, and an end would pass half a line off as a row. */
        if (input->terminal && (got == 0 ? !isatty(input->fd) : got < 0 && errno == EIO))
            return fail_read(input, "the port hung up", error);
        if (got >= 0)
            return got;
        if (errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return fail_read(input, strerror(errno), error);
    }
}

ReadStatus input_more(Input *input, Error *error)
{
    if (input->ended)
        return READ_END;
    if (!make_room(input, error))
        return READ_FAILED;
    size_t count = min_size(input->read_size, input->capacity - input->end);
    ssize_t got = read_file(input, count, error);
    if (got < 0)
        return READ_FAILED;
    input->end += (size_t)got;
    memset(input->data + input->end, 0, INPUT_SLACK);
    input->ended = got == 0;
    return input->ended ? READ_END : READ_OK;
}

#include "base/rereadable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static bool cannot_copy(const Input *input, Error *error)
{
    return FAIL(error, "%s: cannot keep a copy in %s: %s; set TMPDIR, or name a regular file",
                input->name, temporary_folder(), strerror(errno));
}

int open_nameless(void)
{
    Buffer path = {0};
    buffer_printf(&path, "%s/esn.XXXXXX", temporary_folder());
    int fd = path.failed ? -1 : mkostemp(path.data, O_CLOEXEC);
    if (fd >= 0)
        (void)unlink(path.data);
    buffer_free(&path);
    return fd;
}

static bool copy_all(Input *input, int fd, Error *error)
{
    ReadStatus status;
    while ((status = input_need(input, 1, error)) == READ_OK) {
        Span unread = input_unread(input);
        ssize_t written = write(fd, unread.text, unread.length);
        if (written < 0 && errno != EINTR)
            return cannot_copy(input, error);
        input->start += written > 0 ? (size_t)written : 0;
    }
    return status == READ_END;
}

/* Leaves `input` reading from the copy. */
static bool spool(Input *input, Error *error)
{
    int fd = open_nameless();
    if (fd < 0)
        return cannot_copy(input, error);
    bool ok = copy_all(input, fd, error);
    if (input->fd != STDIN_FILENO)
        (void)close(input->fd);
    input->fd = fd;
    input->may_block = false;
    return ok;
}

static bool read_copy(Input *copy, TextReader *read, void *context, Error *error)
{
    copy->start = copy->end = 0;
    copy->ended = false;
    return (lseek(copy->fd, 0, SEEK_SET) == 0 || cannot_copy(copy, error)) &&
           read(context, copy, error);
}

bool rereadable_read(Rereadable *text, TextReader *read, void *context, Error *error)
{
    if (text->copied)
        return read_copy(&text->copy, read, context, error);
    Input input;
    bool ok = input_open(&input, text->path, error);
    if (ok && (input.may_block || input.fd == STDIN_FILENO)) {
        text->copied = true;
        text->copy = input;
        return spool(&text->copy, error) && read_copy(&text->copy, read, context, error);
    }
    ok = ok && read(context, &input, error);
    input_close(&input);
    return ok;
}

void rereadable_close(Rereadable *text)
{
    input_close(&text->copy);
}

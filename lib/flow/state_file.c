#include "flow/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The lock is on a file of its own, because each save replaces the checkpoint's inode. */
static bool take_lock(StateFile *file, Error *error)
{
    char *resolved = realpath(file->path, NULL);
    Buffer name = {0};
    buffer_printf(&name, "%s.lock", resolved ? resolved : file->path);
    free(resolved);
    bool ok = buffer_check(&name, error);
    if (ok) {
        file->lock_fd = open(name.data, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        ok = file->lock_fd >= 0 && flock(file->lock_fd, LOCK_EX | LOCK_NB) == 0;
        if (!ok && errno == EWOULDBLOCK)
            error_set(error, ERROR_DATA,
                      "%s: is locked by another process; stop that one, or give another --state",
                      file->path);
        else if (!ok)
            error_set(error, ERROR_DATA,
                      "%s: cannot lock: %s; put --state in a directory that can be written",
                      name.data, strerror(errno));
    }
    buffer_free(&name);
    return ok;
}

bool state_file_open(StateFile *file, Error *error)
{
    struct stat status;
    if (strcmp(file->path, "-") == 0 ||
        (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode)))
        return FAIL(error, "%s: is not a regular file; give --state one", file->path);
    if (!take_lock(file, error))
        return false;
    if (stat(file->path, &status) != 0 && errno == ENOENT)
        return true;
    Input input;
    bool ok = input_open(&input, file->path, error) &&
              file->read(file->context, &(FrameReader){.input = &input}, error);
    input_close(&input);
    return ok;
}

bool state_file_prepare(StateFile *file, Error *error)
{
    output_close(&file->pending);
    bool ok = output_open_locked(&file->pending, file->path, error) &&
              file->write(file->context, &(FrameWriter){.output = &file->pending}, error) &&
              output_flush(&file->pending, error);
    if (!ok)
        output_close(&file->pending);
    return ok;
}

bool state_file_commit(StateFile *file, Error *error)
{
    bool ok = output_commit(&file->pending, error);
    output_close(&file->pending);
    return ok;
}

void state_file_close(StateFile *file)
{
    output_close(&file->pending);
    if (file->lock_fd > 0)
        (void)close(file->lock_fd);
    file->lock_fd = 0;
}

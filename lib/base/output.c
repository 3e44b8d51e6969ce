#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"

#define ACCESS_LIST "system.posix_acl_access"

enum { MOST_LINKS = 40 };

static bool cannot(const Output *output, const char *verb, Error *error)
{
    int cause = errno;
    const char *remedy = cause == ENOSPC || cause == EDQUOT || cause == EFBIG
                             ? "free some space or write elsewhere"
                             : "check the place and its permissions";
    error_set(error, cause == EPIPE ? ERROR_CLOSED_PIPE : ERROR_DATA, "%s: cannot %s: %s; %s",
              output->name, verb, strerror(cause), remedy);
    return false;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

char *path_followed(const char *path, Error *error)
{
    Buffer place = {0};
    buffer_printf(&place, "%s", path);
    char target[PATH_MAX];
    ssize_t length;
    for (int links = 0; links < MOST_LINKS && !place.failed &&
                        (length = readlink(place.data, target, sizeof target)) > 0;
         links++) {
        const char *slash = strrchr(place.data, '/');
        place.length = slash && *target != '/' ? (size_t)(slash + 1 - place.data) : 0;
        buffer_printf(&place, "%.*s", (int)length, target);
    }
    if (!buffer_check(&place, error))
        buffer_free(&place);
    return place.data;
}

/* As far as we may: only root can give a file away, and some file systems have none of these. */
static void inherit_access(const Output *output, const struct stat *old)
{
    if (fchown(output->fd, old->st_uid, old->st_gid) != 0)
        (void)!fchown(output->fd, (uid_t)-1, old->st_gid);
    (void)fchmod(output->fd, old->st_mode & 0777);
    char list[1024];
    ssize_t length = getxattr(output->destination, ACCESS_LIST, list, sizeof list);
    if (length > 0)
        (void)fsetxattr(output->fd, ACCESS_LIST, list, (size_t)length, 0);
}

/* `old` is NULL for a new file. */
static bool open_temporary(Output *output, const struct stat *old, bool locked, Error *error)
{
    /* A symbolic link must keep pointing at the new contents. */
    output->destination = path_followed(output->name, error);
    if (!output->destination)
        return false;
    Buffer name = {0};
    buffer_printf(&name, "%s.%s", output->destination, locked ? "esn-new" : "XXXXXX");
    if (!buffer_check(&name, error))
        return false;
    if (locked)
        (void)unlink(name.data);
    output->fd = locked ? open(name.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                        : mkostemp(name.data, O_CLOEXEC);
    if (output->fd < 0) {
        cannot(output, "create", error);
        buffer_free(&name);
        return false;
    }
    output->temporary = name.data;
    if (old)
        inherit_access(output, old);
    else
        (void)fchmod(output->fd, default_mode());
    return true;
}

static bool is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* The file behind one of these is open elsewhere, perhaps as a log, and must not be replaced. */
static bool names_a_descriptor(const char *path)
{
    static const char *const starts[] = {"/dev/stderr", "/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool open_path(Output *output, const char *path, bool locked, Error *error)
{
    *output = (Output){.name = path};
    struct stat status;
    if (stat(path, &status) != 0)
        return open_temporary(output, NULL, locked, error);
    bool regular = S_ISREG(status.st_mode);
    if (regular && (locked || !names_a_descriptor(path)))
        return open_temporary(output, &status, locked, error);
    output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (regular ? O_APPEND : 0));
    return output->fd >= 0 || cannot(output, "open", error);
}

bool output_open(Output *output, const char *path, Error *error)
{
    if (!is_stdout(path))
        return open_path(output, path, false, error);
    *output = (Output){.name = "stdout", .fd = STDOUT_FILENO};
    return true;
}

bool output_open_locked(Output *output, const char *path, Error *error)
{
    return open_path(output, path, true, error);
}

void output_widen_pipe(const Output *output)
{
    (void)fcntl(output->fd, F_SETPIPE_SZ,
                4 * OUTPUT_SPILL_BYTES); /* if it is no pipe, or may not grow, it works as it is */
}

bool output_flush(Output *output, Error *error)
{
    if (!buffer_check(&output->buffer, error))
        return false;
    if (output->fd == 0)
        return true;
    Span rest = buffer_span(&output->buffer);
    output->buffer.length = 0;
    while (rest.length > 0) {
        ssize_t written = write(output->fd, rest.text, rest.length);
        if (written >= 0)
            rest = (Span){rest.text + written, rest.length - (size_t)written};
        else if (errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return cannot(output, "write", error);
    }
    return true;
}

/* Makes the rename survive a power cut, where the file system can. Consumes `path`. */
static void sync_directory_of(char *path)
{
    int fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        (void)fsync(fd);
        (void)close(fd);
    }
}

bool output_commit(Output *output, Error *error)
{
    if (!output_flush(output, error))
        return false;
    if (output->temporary && fsync(output->fd) != 0)
        return cannot(output, "write", error);
    int fd = output->fd;
    output->fd = -1;
    if (fd > 0 && close(fd) != 0)
        return cannot(output, "write", error);
    if (!output->temporary)
        return true;
    if (rename(output->temporary, output->destination) != 0)
        return cannot(output, "replace", error);
    sync_directory_of(output->destination);
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

void output_close(Output *output)
{
    if (output->fd > STDERR_FILENO)
        (void)close(output->fd);
    if (output->temporary)
        (void)unlink(output->temporary);
    free(output->temporary);
    free(output->destination);
    buffer_free(&output->buffer);
    *output = (Output){0};
}

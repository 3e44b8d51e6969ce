#include "resume/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_MODE = 0644, ORPHAN_PAUSE_MICROSECONDS = 2000 };

/*
 * A child that saves for us shares our lock, so nothing newer can be saved until it is gone. If we
 * are killed it dies too, though not before the disk lets it. Two marks on the lock's file tell a
 * restart to wait for that: a child inherits the first, and not the second.
 */
enum { FAMILY_MARK, OWNER_MARK };

/* All may read it, which is enough to lock it, so one that another user left does no harm. */
static int open_lock(const char *name)
{
    int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, LOCK_MODE);
    if (fd >= 0) {
        (void)fchmod(fd, LOCK_MODE);
    } else if (errno == EEXIST) {
        fd = open(name, O_RDWR | O_CLOEXEC); /* as NFS needs */
        fd = fd >= 0 ? fd : open(name, O_RDONLY | O_CLOEXEC);
    }
    return fd;
}

/* The kernel lists each lock as DEVICE:INODE. If that cannot be read, the lock may be held. */
static bool may_be_held(ino_t inode)
{
    char wanted[32];
    (void)snprintf(wanted, sizeof wanted, ":%ju ", (uintmax_t)inode);
    Input locks;
    Error unreadable;
    ReadStatus status = input_open(&locks, "/proc/locks", &unreadable) ? READ_OK : READ_FAILED;
    while (status == READ_OK)
        status = input_more(&locks, &unreadable);
    Span all = input_unread(&locks);
    bool held = status != READ_END || memmem(all.text, all.length, wanted, strlen(wanted));
    input_close(&locks);
    return held;
}

/* One that we cannot even read is replaced or, where it cannot be removed, passed by. */
static int replace_lock(Buffer *name)
{
    struct stat status;
    if (stat(name->data, &status) != 0)
        errno = EACCES;
    else if (may_be_held(status.st_ino))
        errno = EWOULDBLOCK;
    else if (unlink(name->data) == 0 || (buffer_printf(name, ".2"), !name->failed))
        return open_lock(name->data);
    return -1;
}

static struct flock mark(short type, off_t which)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = which, .l_len = 1};
}

static bool has_mark(int fd, off_t which)
{
    struct flock found = mark(F_WRLCK, which);
    return fcntl(fd, F_GETLK, &found) == 0 && found.l_type != F_UNLCK;
}

static bool lock_after_orphan(int fd)
{
    /* The marks go just before the lock, so one try more follows their absence. */
    for (bool try_again = true; flock(fd, LOCK_EX | LOCK_NB) != 0;) {
        if (errno != EWOULDBLOCK || !try_again)
            return false;
        try_again = has_mark(fd, FAMILY_MARK) && !has_mark(fd, OWNER_MARK);
        (void)usleep(ORPHAN_PAUSE_MICROSECONDS);
    }
    /* Where marks cannot be set, as on NFS, an orphan is taken for a second process. */
    struct flock owner = mark(F_RDLCK, OWNER_MARK), family = mark(F_RDLCK, FAMILY_MARK);
    if (fcntl(fd, F_SETLK, &owner) == 0)
        (void)fcntl(fd, F_OFD_SETLK, &family);
    return true;
}

/* The lock is on a file of its own, because each save replaces the checkpoint's inode. */
static bool take_lock(StateFile *file, Error *error)
{
    char *resolved = realpath(file->path, NULL);
    Buffer name = {0};
    buffer_printf(&name, "%s.lock", resolved ? resolved : file->path);
    free(resolved);
    bool ok = buffer_check(&name, error);
    if (ok) {
        file->lock_fd = open_lock(name.data);
        if (file->lock_fd < 0 && errno == EACCES)
            file->lock_fd = replace_lock(&name);
        ok = file->lock_fd >= 0 && lock_after_orphan(file->lock_fd);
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

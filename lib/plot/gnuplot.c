#include "plot/gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/printable.h"
#include "text/scan.h"

enum { MAX_STRING_BYTES = 400, STREAM_COUNT = 3 };

#define WORD_JOINER "\\342\\201\\240"

/* Even unenhanced, gnuplot takes the first for an escape and lets the others into SVG. */
static bool begins_markup(Span text)
{
    return span_starts(text, "\\U+") || span_starts(text, "&#x") || span_starts(text, "]]>");
}

/*
 * All but letters go in octal, which is decoded after backquotes and macros have been expanded.
 * Digits do too, or they would lengthen the escape before them.
 */
void gnuplot_add_string(Buffer *script, Span text)
{
    Buffer shown = {0};
    printable_add(&shown, text);
    buffer_add_char(script, '"');
    for (size_t i = 0; i < shown.length; i++) {
        unsigned char byte = (unsigned char)shown.data[i];
        if (i >= MAX_STRING_BYTES && (byte & 0xc0) != 0x80)
            break;
        buffer_printf(script, isalpha(byte) ? "%c" : "\\%03o", byte);
        if (begins_markup(span_after(buffer_span(&shown), i)))
            buffer_add_text(script, WORD_JOINER);
    }
    buffer_add_char(script, '"');
    script->failed |= shown.failed;
    buffer_free(&shown);
}

static bool fail_system(Error *error)
{
    return FAIL(error, "cannot talk to gnuplot: %s; free memory or raise the limits on files",
                strerror(errno));
}

/* A file in memory gives all that it has in one read. */
static bool drain(int fd, Buffer *bytes, Error *error)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char *room = size < 0 ? NULL : buffer_room(bytes, (size_t)size);
    if (!room || pread(fd, room, (size_t)size, 0) != size)
        return fail_system(error);
    bytes->length += (size_t)size;
    return true;
}

/* Gives 0 or an errno. The signal that ended our input may go to the whole group: block it. */
static int spawn(const int streams[STREAM_COUNT], pid_t *child)
{
    char *const words[] = {"gnuplot", "--default-settings", NULL};
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawn_file_actions_init(&actions);
    int failure = 0;
    for (int i = 0; i < STREAM_COUNT && !failure; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    (void)signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, there is no status to wait for */
    if (!failure)
        failure = posix_spawnp(child, words[0], &actions, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static Span last_line(Span text)
{
    while (text.length > 0 && isspace((unsigned char)span_end(text)[-1]))
        text.length--;
    const char *newline = memrchr(text.text, '\n', text.length);
    return span_trim(newline ? span_between(newline + 1, span_end(text)) : text);
}

static bool fail_with_complaint(int fd, Error *error)
{
    Buffer said = {0};
    if (drain(fd, &said, error))
        error_set(error, ERROR_DATA,
                  "gnuplot failed, saying %s; use gnuplot 5.2 or later, with cairo for PNG",
                  quoted(last_line(buffer_span(&said))).text);
    buffer_free(&said);
    return false;
}

static bool run_on(Span script, const int streams[STREAM_COUNT], Error *error)
{
    if (dprintf(streams[STDIN_FILENO], "%.*s", (int)script.length, script.text) < 0 ||
        lseek(streams[STDIN_FILENO], 0, SEEK_SET) != 0)
        return fail_system(error);
    pid_t child = 0;
    int failure = spawn(streams, &child);
    if (failure)
        return FAIL(error,
                    "cannot run gnuplot: %s; install it (on Debian and Ubuntu, apt install "
                    "gnuplot-nox) or put it on PATH",
                    strerror(failure));
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return fail_system(error);
    return status == 0 || fail_with_complaint(streams[STDERR_FILENO], error);
}

/* Its streams are files in memory, so neither side can be left waiting for the other. */
bool gnuplot_run(Span script, Buffer *picture, Error *error)
{
    int streams[STREAM_COUNT];
    bool ok = true;
    for (int i = 0; i < STREAM_COUNT; i++) {
        streams[i] = memfd_create("gnuplot", MFD_CLOEXEC);
        ok = ok && (streams[i] >= 0 || fail_system(error));
    }
    ok = ok && run_on(script, streams, error) && drain(streams[STDOUT_FILENO], picture, error);
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i] >= 0)
            (void)close(streams[i]);
    return ok;
}

bool gnuplot_check(Error *error)
{
    Buffer nothing = {0};
    bool ok = gnuplot_run(span_of(""), &nothing, error);
    buffer_free(&nothing);
    return ok;
}

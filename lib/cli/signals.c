#include "cli/signals.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A reader downstream that is stuck must not make us unkillable. */
enum { STOP_DEADLINE_SECONDS = 10 };

static const Output *volatile doomed_output;
static volatile sig_atomic_t stop_wanted, reload_wanted, awaited_child;
static int wake_fd = -1; /* a signal that comes just before poll still ends the wait */

double seconds_now(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    (void)sigaction(number, &action, NULL);
}

/* A signal that our parent ignores for us, as nohup does, stays ignored. */
static void handle_unless_ignored(int number, void (*handler)(int))
{
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        handle(number, handler, 0);
}

static void die(int number)
{
    const Output *output = doomed_output;
    if (output && output->temporary)
        (void)unlink(output->temporary);
    if (number == SIGPIPE && awaited_child)
        (void)waitpid(awaited_child, NULL, 0);
    handle(number, SIG_DFL, 0);
    (void)raise(number);
}

void signals_remove_on_death(const Output *output)
{
    doomed_output = output;
    if (!output)
        return;
    handle_unless_ignored(SIGINT, die);
    handle_unless_ignored(SIGTERM, die);
    handle_unless_ignored(SIGHUP, die);
    handle_unless_ignored(SIGPIPE, die);
    handle(SIGXFSZ, SIG_IGN, 0); /* the write fails instead, and is reported */
}

void signals_await_on_closed_pipe(pid_t child)
{
    awaited_child = child;
}

static void wake(void)
{
    int saved = errno;
    uint64_t one = 1;
    (void)!write(wake_fd, &one, sizeof one);
    errno = saved;
}

static void ask_to_stop(int number)
{
    (void)number;
    if (!stop_wanted)
        alarm(STOP_DEADLINE_SECONDS);
    stop_wanted = 1;
    wake();
}

static void ask_to_reload(int number)
{
    (void)number;
    reload_wanted = 1;
    wake();
}

static void note_child(int number)
{
    (void)number;
    wake();
}

bool signals_catch(bool reloads, Error *error)
{
    wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wake_fd < 0)
        return FAIL(error, "cannot watch for signals: %s; raise the limit on open files",
                    strerror(errno));
    handle(SIGALRM, die, 0);
    handle(SIGCHLD, note_child, SA_RESTART);
    sigset_t child; /* a supervisor may have left it blocked */
    (void)sigemptyset(&child);
    (void)sigaddset(&child, SIGCHLD);
    (void)sigprocmask(SIG_UNBLOCK, &child, NULL);
    handle(SIGTERM, ask_to_stop, 0);
    handle(SIGINT, ask_to_stop, 0);
    if (reloads)
        handle(SIGHUP, ask_to_reload, SA_RESTART);
    else
        handle_unless_ignored(SIGHUP, ask_to_stop);
    return true;
}

bool signals_want_stop(void)
{
    return stop_wanted;
}

bool signals_take_reload(void)
{
    if (!reload_wanted)
        return false;
    reload_wanted = 0;
    return true;
}

void signals_stop_deadline(void)
{
    alarm(0);
}

bool signals_wait_for(int fd, double seconds)
{
    struct pollfd watched[] = {{.fd = fd, .events = POLLIN}, {.fd = wake_fd, .events = POLLIN}};
    int milliseconds = seconds > 1e6 ? -1 : (int)ceil(1e3 * fmax(seconds, 0));
    if (poll(watched, 2, milliseconds) < 0)
        return errno != EINTR; /* any other failure is left for the read to report */
    uint64_t count;
    if (watched[1].revents)
        (void)!read(wake_fd, &count, sizeof count);
    return watched[0].revents && !watched[1].revents;
}

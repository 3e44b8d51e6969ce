#include "cli/background.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/signals.h"

/* Infinite if unknown. getrusage's peak would include the program that exec'd us. */
static double resident_bytes(void)
{
    char pages[64] = "";
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        (void)!read(fd, pages, sizeof pages - 1);
        (void)close(fd);
    }
    const char *second = strchr(pages, ' ');
    return second ? (double)strtoul(second, NULL, 10) * (double)sysconf(_SC_PAGESIZE) : INFINITY;
}

/* Each page that changes while the child lives is held twice. */
static bool copy_fits(size_t work_bytes, uint64_t max_memory)
{
    return max_memory == 0 || 2 * resident_bytes() + (double)work_bytes <= (double)max_memory;
}

/* Their numbers stay taken, so that no file is mistaken for stdin or stdout. */
static void let_go(const int *fds, size_t count, int stand_in)
{
    for (size_t i = 0; i < count; i++)
        if (fds[i] >= 0)
            (void)dup2(stand_in, fds[i]);
}

/* If the copied pages use up the memory, the service must not be the one that is killed. */
static void volunteer_for_killing(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        (void)!write(fd, "1000", 4);
        (void)close(fd);
    }
}

bool background_start(Background *background, bool (*work)(void *context), void *context,
                      const int *unshared, size_t unshared_count, size_t work_bytes,
                      uint64_t max_memory)
{
    int ends[2];
    if (!copy_fits(work_bytes, max_memory) || pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_SETMASK, &all, &before);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        let_go(unshared, unshared_count, ends[0]);
        volunteer_for_killing();
        bool ok = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && work(context);
        ok &= writev(ends[1], background->results, BACKGROUND_RESULTS) >= 0;
        _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    (void)close(ends[1]);
    if (child < 0) {
        (void)close(ends[0]);
        return false;
    }
    signals_await_on_closed_pipe(background->child = child);
    background->results_fd = ends[0];
    return true;
}

WorkStatus background_collect(Background *background, bool wait)
{
    int status;
    pid_t ended;
    do
        ended = waitpid(background->child, &status, wait ? 0 : WNOHANG);
    while (ended < 0 && errno == EINTR);
    if (ended == 0)
        return WORK_GOES_ON;
    /* So short a write to a pipe arrives whole or not at all. */
    (void)!readv(background->results_fd, background->results, BACKGROUND_RESULTS);
    (void)close(background->results_fd);
    signals_await_on_closed_pipe(background->child = 0);
    if (ended < 0 || !WIFEXITED(status))
        return WORK_KILLED;
    return WEXITSTATUS(status) == EXIT_SUCCESS ? WORK_DONE : WORK_FAILED;
}

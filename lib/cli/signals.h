/* Signals and the clock. The process has one set of handlers, so this file has the only globals. */
#ifndef ESN_CLI_SIGNALS_H
#define ESN_CLI_SIGNALS_H

#include <sys/types.h>

#include "base/output.h"

/* Monotonic. */
double seconds_now(void);

/* A signal that kills us first removes this output's temporary file. NULL forgets it. */
void signals_remove_on_death(const Output *output);

/* From now on SIGTERM and SIGINT ask us to stop, and SIGHUP to reload or else to stop. */
bool signals_catch(bool reloads, Error *error);
bool signals_want_stop(void);
/* True once for each request. */
bool signals_take_reload(void);
/* We have stopped reading and writing, so the wait for a stuck reader downstream is over. */
void signals_stop_deadline(void);

/* The child, or 0, that must finish its files before SIGPIPE kills us, and so it. */
void signals_await_on_closed_pipe(pid_t child);

/* True when `fd` can be read; false after a signal, a child's end or `seconds`, even infinite. */
bool signals_wait_for(int fd, double seconds);

#endif

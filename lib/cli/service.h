/* What lets a filter run unattended: flushing, signals and checkpoints between reads. */
#ifndef ESN_CLI_SERVICE_H
#define ESN_CLI_SERVICE_H

#include "cli/background.h"
#include "cli/tool.h"
#include "resume/checkpoint.h"

/* The tool sets the first group, and the rest start from {0}. */
typedef struct {
    Tool *tool;
    void *context;
    bool (*flush)(void *context, Error *error);
    bool (*reload)(void *context,
                   Error *error); /* on SIGHUP; may be NULL; a failure ends the run */
    bool (*save)(void *context,
                 Error *error); /* whatever is kept beside a checkpoint; may be NULL */
    /* These may be NULL. `ring` is called once seconds_now() reaches `alarm` with nothing to read.
     */
    double (*alarm)(void *context);
    bool (*ring)(void *context, Error *error);
    bool (*reading)(void *context, Error *error); /* just before each read */
    StateFile *state;      /* a checkpoint of the tool's own, in place of the stepper's */
    bool awaits_end_frame; /* after a signal, give the tool upstream a moment to finish */
    Background saving; /* between reads, saves are a child's: `results` are what `save` changes */

    const char *state_path;
    double save_period;
    bool mid_line;
    Stepper *stepper;
    Checkpoint checkpoint;
    Input input;
    double save_due, give_up_at;
    uint64_t reads_since_save;
    bool saves_alone; /* since a child was killed, as the next might be */
    bool interrupted;
    const char *unfinished; /* the regular file that a signal cut short */
} Service;

/* --state, --state-every and --mid-line. */
void service_add_options(Service *service);
/* Once the tool is ready to read: from here on, signals stop it cleanly. */
bool service_start(Service *service);
/* Opens the stepper and, with --state, resumes it. */
bool service_open_stepper(Service *service, const StepperOptions *options, const RowSink *sink,
                          const SinkState *kept);

/* Calls `read` on each operand from `first` on, or on stdin. A signal ends this early, as a
 * success. */
bool service_read_all(Service *service, size_t first,
                      bool (*read)(void *context, Input *input, Error *error));

/* The last checkpoint is taken, then rows may be generated, and then both are committed. */
bool service_take_checkpoint(Service *service);
bool service_generate(Service *service, uint64_t rows);
bool service_commit(Service *service);
/* Waits for a save that is under way, and closes `state` too. */
void service_close(Service *service);

#endif

#include "cli/service.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/signals.h"

#define DEFAULT_SAVE_PERIOD_SECONDS 30
#define UPSTREAM_GRACE_SECONDS 1
#define RECENT_SHARE_OF_MEMORY 64

void service_add_options(Service *service)
{
    service->save_period = DEFAULT_SAVE_PERIOD_SECONDS;
    const Option options[] = {
        {"state", 0, "FILE", "resume from this checkpoint, and keep it up to date",
         AS_OUTPUT(&service->state_path)},
        {"state-every", 0, "TIME", "how often to save while rows come (30s)",
         AS_SECONDS(&service->save_period)},
        {"mid-line", 0, NULL, "the feed is already running, so drop its first, partial line",
         AS_FLAG(&service->mid_line)},
        {0},
    };
    tool_add_options(service->tool, options);
}

bool service_start(Service *service)
{
    service->save_due = seconds_now() + service->save_period;
    return signals_catch(service->reload != NULL, &service->tool->error);
}

bool service_open_stepper(Service *service, const StepperOptions *options, const RowSink *sink,
                          const SinkState *kept)
{
    Tool *tool = service->tool;
    Stepper *stepper = service->stepper = stepper_open(options, sink, &tool->error);
    if (!stepper)
        return false;
    /* A file that is read just once is not worth the copying. */
    if (service->state_path ||
        (service->reload && (!service->input.name || service->input.may_block)))
        stepper->recent.most_bytes =
            min_size(options->deferral ? MOST_RECENT_BYTES : LIVE_RECENT_BYTES,
                     tool->max_memory > 0 ? tool->max_memory / RECENT_SHARE_OF_MEMORY : SIZE_MAX);
    if (!service->state_path)
        return true;
    service->checkpoint =
        (Checkpoint){service->state_path, stepper, kept, .max_memory = tool->max_memory};
    service->state = &service->checkpoint.file;
    return checkpoint_open(&service->checkpoint, &tool->error);
}

static bool has_checkpoint(const Service *service)
{
    return service->state != NULL;
}

/* Rows in an -o file are not safe until it is renamed, so no checkpoint may get ahead of them. */
static bool has_unsaved_work(const Service *service)
{
    return (has_checkpoint(service) || service->save) && service->reads_since_save > 0 &&
           !service->tool->output.temporary;
}

static bool save_the_rest(Service *service, Error *error)
{
    return (!has_checkpoint(service) || state_file_commit(service->state, error)) &&
           (!service->save || service->save(service->context, error));
}

static bool save_now(Service *service, Error *error)
{
    return (!has_checkpoint(service) || state_file_prepare(service->state, error)) &&
           save_the_rest(service, error);
}

/* A full disk should not stop the answers: the last checkpoint stands, and we try again later. */
static bool save_or_say_why(void *context)
{
    Service *service = context;
    Error error;
    bool ok = save_now(service, &error);
    if (!ok)
        report_failure(&service->tool->reporter, "%s (going on)", error.text);
    return ok;
}

static void note_end_of_save(Service *service, bool ok)
{
    service->reads_since_save += !ok;
    service->save_due = seconds_now() + service->save_period;
}

/* A child does the writing if there can be one, so that no row waits for the disk. */
static void save_meanwhile(Service *service)
{
    const int unshared[] = {STDIN_FILENO, service->input.fd, service->tool->output.fd};
    service->reads_since_save = 0;
    service->save_due = INFINITY;
    if (service->saves_alone ||
        !background_start(&service->saving, save_or_say_why, service, unshared, COUNT_OF(unshared),
                          checkpoint_staging_bytes(&service->checkpoint),
                          service->tool->max_memory))
        note_end_of_save(service, save_or_say_why(service));
}

static void collect_save(Service *service, bool wait)
{
    WorkStatus status =
        service->saving.child ? background_collect(&service->saving, wait) : WORK_GOES_ON;
    if (status != WORK_GOES_ON)
        note_end_of_save(service, status == WORK_DONE);
    if (status == WORK_KILLED) {
        report_failure(&service->tool->reporter,
                       "the process that was saving was killed, perhaps for lack of memory, so "
                       "rows will wait for each save (going on)");
        service->saves_alone = true;
        service->save_due = 0;
    }
}

static bool reload(Service *service, Error *error)
{
    /* `save` may be replacing the very file that is to be read. */
    collect_save(service, service->save != NULL);
    return service->reload(service->context, error);
}

/* How long the next wait may last; negative when it is time to stop. */
static double patience(Service *service)
{
    if (!signals_want_stop())
        return has_unsaved_work(service) ? fmax(0, service->save_due - seconds_now()) : INFINITY;
    if (!service->awaits_end_frame)
        return -1;
    if (service->give_up_at == 0)
        service->give_up_at = seconds_now() + UPSTREAM_GRACE_SECONDS;
    return service->give_up_at - seconds_now();
}

static bool ring(Service *service, Error *error)
{
    service->reads_since_save++;
    return service->ring(service->context, error) && service->flush(service->context, error);
}

static bool before_read(void *context, int fd, bool may_block, Error *error)
{
    Service *service = context;
    if (may_block && !service->flush(service->context, error))
        return false;
    for (;;) {
        collect_save(service, false);
        if (signals_take_reload() && !reload(service, error))
            return false;
        if (has_unsaved_work(service) && seconds_now() >= service->save_due) {
            if (!service->flush(service->context, error))
                return false;
            save_meanwhile(service);
        }
        double seconds = patience(service);
        double alarm = may_block && service->alarm ? service->alarm(service->context) : INFINITY;
        if (seconds < 0 || (!may_block && signals_want_stop())) {
            error_set(error, ERROR_INTERRUPTED, "interrupted");
            return false;
        }
        if (!may_block || signals_wait_for(fd, fmin(seconds, alarm - seconds_now())))
            break;
        if (seconds_now() >= alarm && !signals_want_stop() && !ring(service, error))
            return false;
    }
    service->reads_since_save++;
    return !service->reading || service->reading(service->context, error);
}

/* The line end stays, as an empty line, so that the others keep their numbers. */
static bool drop_partial_line(Input *input, Error *error)
{
    ReadStatus status;
    while ((status = input_need(input, 1, error)) == READ_OK && input->data[input->start] != '\n' &&
           input->data[input->start] != '\r')
        input->start++;
    return status != READ_FAILED;
}

static bool read_one(Service *service, const char *path, bool (*read)(void *, Input *, Error *))
{
    Error *error = &service->tool->error;
    input_close(&service->input);
    /* Opening a named pipe can block too. */
    if (!service->flush(service->context, error))
        return false;
    if (!input_open(&service->input, path, error)) {
        if (signals_want_stop())
            error->kind = ERROR_INTERRUPTED;
        return false;
    }
    service->input.hook = (InputHook){before_read, service};
    return (!service->mid_line || drop_partial_line(&service->input, error)) &&
           read(service->context, &service->input, error);
}

/* The rows before a fault are still owed, but the fault matters more than a failed write. */
static bool fail_after_flush(Service *service)
{
    Error lesser;
    bool flushed = service->flush(service->context, &lesser);
    collect_save(service, true);
    /* An unplugged device leaves the states sound, so a restart can go on from its last row. */
    if (flushed && service->input.broken && has_unsaved_work(service) &&
        !save_now(service, &lesser))
        report_failure(&service->tool->reporter, "%s", lesser.text);
    return false;
}

/* Part of an -o file is worth keeping only if a checkpoint says where it ends. */
static bool may_commit(Service *service, bool interrupted)
{
    Tool *tool = service->tool;
    if (!interrupted || !tool->output.temporary || service->state_path)
        return true;
    return FAIL(&tool->error, "interrupted, so %s is left as it was; write live feeds to stdout",
                tool->output.name);
}

bool service_read_all(Service *service, size_t first,
                      bool (*read)(void *context, Input *input, Error *error))
{
    Tool *tool = service->tool;
    bool ok = true;
    for (size_t i = first; ok && (i == first || i < tool->operand_count); i++)
        ok = read_one(service, tool_operand(tool, i), read);
    service->interrupted = !ok && tool->error.kind == ERROR_INTERRUPTED;
    if (!ok && !service->interrupted)
        return fail_after_flush(service);
    if (service->interrupted && service->input.fd >= 0 && !service->input.may_block)
        service->unfinished = service->input.name;
    if (service->stepper)
        stepper_report(service->stepper);
    return may_commit(service, service->interrupted);
}

bool service_take_checkpoint(Service *service)
{
    Error *error = &service->tool->error;
    if (!service->flush(service->context, error))
        return false;
    signals_stop_deadline();
    collect_save(service, true);
    return !has_checkpoint(service) || state_file_prepare(service->state, error);
}

bool service_generate(Service *service, uint64_t rows)
{
    Error *error = &service->tool->error;
    for (uint64_t done = 0; done < rows && !signals_want_stop(); done++)
        if (!stepper_generate(service->stepper, error)) {
            error_prefix(error, "generated row %" PRIu64 ": ", done + 1);
            return fail_after_flush(service);
        }
    return may_commit(service, rows > 0 && signals_want_stop());
}

bool service_commit(Service *service)
{
    Tool *tool = service->tool;
    if (!output_commit(&tool->output, &tool->error) || !save_the_rest(service, &tool->error))
        return false;
    /* A signal is how a feed ends, but a script must not take part of a file for all of it. */
    if (!service->unfinished)
        return true;
    error_set(&tool->error, ERROR_DATA, "%s: interrupted before its end, so the output lacks rows",
              service->unfinished);
    if (has_checkpoint(service))
        report_warning(&tool->reporter, "%s; the checkpoint goes on from the last row written",
                       tool->error.text);
    return has_checkpoint(service);
}

void service_close(Service *service)
{
    collect_save(service, true);
    if (has_checkpoint(service))
        state_file_close(service->state);
    stepper_close(service->stepper);
    input_close(&service->input);
}

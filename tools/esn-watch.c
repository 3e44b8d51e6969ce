#include "cli/service.h"
#include "cli/signals.h"
#include "cli/text_options.h"
#include "cli/time_options.h"
#include "flow/frame_source.h"
#include "watch/resume.h"
#include "watch/watcher.h"

static const About about = {
    .name = "esn-watch",
    .usage = "[--inputs COLS] [--time COLS] [--key COLS] [--events] [--state FILE] [OPTION...] "
             "[FILE...]",
    .summary = "Learn what is normal as rows come, and raise an alarm when something new begins.",
    .example = "esn-signal tanks | awk -F, -v OFS=, 'NR == 1500 { $2 += 3 } 1' > plant.csv\n"
               "esn-watch --events plant.csv\n"
               "esn-watch --inputs y plant.csv | esn-plot --from 1400 --to 1600\n",
    .most_operands = ANY_NUMBER,
};

typedef struct {
    Tool tool;
    WatchOptions options;
    Watcher watcher;
    StateFile state;
    Service service;
} Job;

static Roster *roster_of(void *context)
{
    return &((Job *)context)->watcher.roster;
}

static bool flush(void *context, Error *error)
{
    return output_flush(&((Job *)context)->tool.output, error);
}

static double alarm_time(void *context)
{
    return roster_alarm(roster_of(context));
}

static bool ring(void *context, Error *error)
{
    (void)error;
    roster_ring(roster_of(context), seconds_now());
    return true;
}

static bool reading(void *context, Error *error)
{
    (void)error;
    roster_of(context)->wall = seconds_now();
    return true;
}

static bool read_text(void *context, Input *input, Error *error)
{
    return expect_plain_text(input, error) &&
           watcher_read(&((Job *)context)->watcher, input, error);
}

static bool watch(Job *job)
{
    Tool *tool = &job->tool;
    Error *error = &tool->error;
    Service *service = &job->service;
    job->options.max_memory = tool->max_memory;
    job->state =
        (StateFile){service->state_path, watcher_restore, watcher_save, .context = &job->watcher};
    service->state = service->state_path ? &job->state : NULL;
    if (!time_options_check(&job->options.time, error) || !tool_open_output(tool, OUTPUT_TEXT) ||
        !watcher_open(&job->watcher, &job->options, &tool->output, error) ||
        (service->state && !state_file_open(&job->state, error)))
        return false;
    job->watcher.roster.row_at = seconds_now();
    if (!service_start(service) || !service_read_all(service, 0, read_text))
        return false;
    /* With a checkpoint, the next run will say how they end. */
    if (!service->state)
        roster_finish(&job->watcher.roster);
    return service_take_checkpoint(service) && service_commit(service);
}

int main(int argc, char **argv)
{
    static Job job;
    WatchOptions *settings = &job.options;
    settings->sensitivity = 1;
    job.service = (Service){
        &job.tool, &job, flush, .alarm = alarm_time, .ring = ring, .reading = reading,
    };
    const Option options[] = {
        {"inputs", 'i', "COLS", "the columns to watch (all numeric ones)",
         AS_COLUMNS(&settings->inputs)},
        {"sensitivity", 0, "X", "above 1 finds smaller faults, and raises more false alarms (1)",
         AS_NUMBER(&settings->sensitivity, 0.01, 10)},
        {"events", 0, NULL, "write only a line of JSON as each event begins and ends",
         AS_FLAG(&settings->events)},
        {"na", 0, "TEXT", "one more marker of a missing value; may be repeated",
         AS_REPEATED(&settings->markers)},
        {0},
    };
    tool_init(&job.tool, &about);
    tool_add_options(&job.tool, options);
    time_options_add(&job.tool, &settings->time);
    key_options_add(&job.tool, &settings->keys);
    service_add_options(&job.service);
    text_options_add(&job.tool, &settings->text);
    tool_parse(&job.tool, argc, argv);

    bool ok = watch(&job);
    service_close(&job.service);
    watcher_close(&job.watcher);
    return tool_finish(&job.tool, ok);
}

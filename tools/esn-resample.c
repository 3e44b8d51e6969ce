#include "base/memory.h"
#include "cli/service.h"
#include "cli/signals.h"
#include "cli/text_options.h"
#include "cli/time_options.h"
#include "flow/frame_source.h"
#include "resample/resampler.h"
#include "resample/resume.h"

static const About about = {
    .name = "esn-resample",
    .usage = "--time COLS --every TIME [--long NAME,VALUE] [OPTION...] [FILE...]",
    .summary = "Put fast, uneven or long-format rows on a regular grid of times.",
    .example = "printf '%s\\n' when,sensor,value 2025-01-31T08:05,power,410 \\\n"
               "    2025-01-31T08:10,outside,3.5 2025-01-31T08:40,power,650 > history.csv\n"
               "esn-resample --time when --long sensor,value --every 15m --hold 1h history.csv\n",
    .most_operands = ANY_NUMBER,
};

typedef struct {
    Tool tool;
    ResampleOptions options;
    bool final;
    Resampler resampler;
    StateFile state;
    Service service;
} Job;

static bool flush(void *context, Error *error)
{
    return output_flush(&((Job *)context)->tool.output, error);
}

static double alarm_time(void *context)
{
    return ((Job *)context)->resampler.alarm;
}

static bool ring(void *context, Error *error)
{
    return resampler_tick(&((Job *)context)->resampler, seconds_now(), true, error);
}

static bool reading(void *context, Error *error)
{
    return resampler_tick(&((Job *)context)->resampler, seconds_now(), false, error);
}

static bool read_text(void *context, Input *input, Error *error)
{
    return expect_plain_text(input, error) &&
           resampler_read(&((Job *)context)->resampler, input, error);
}

static bool option_step(const Option *option, const char *text, Error *error)
{
    return duration_parse_step(span_of(text), option->target.number) ||
           FAIL_USAGE(error, "%s will not do; " STEP_ADVICE, QUOTED(text));
}

/* Unlike option_seconds, it takes 0. */
static bool option_wait(const Option *option, const char *text, Error *error)
{
    return duration_parse(span_of(text), option->target.number) ||
           option_seconds(option, text, error);
}

static bool option_by(const Option *option, const char *text, Error *error)
{
    HowRules *rules = option->target.other;
    const char *equals = strrchr(text, '=');
    unsigned how = HOW_MEAN;
    if (!option_choice(&(Option){AS_CHOICE(&how, how_names)}, equals ? equals + 1 : text, error))
        return false;
    if (!equals) {
        rules->usual = (How)how;
        return true;
    }
    if (rules->names.count == MAX_COLUMNS)
        return FAIL_USAGE(error, "give it at most %d times", MAX_COLUMNS);
    rules->hows[rules->names.count] = (How)how;
    return text_list_add(&rules->names, (Span){text, (size_t)(equals - text)}, error) &&
           names_index_alike(&rules->names, &rules->alike, error);
}

static bool check_options(const Job *job, Error *error)
{
    const SampleOptions *reading = &job->options.reading;
    if (!reading->time.column.name)
        return FAIL_USAGE(error, "name the column of times with --time");
    if (job->options.every == 0)
        return FAIL_USAGE(error, "give the step with --every, such as 15m");
    if (reading->pair.count != 0 && reading->pair.count != 2)
        return FAIL_USAGE(error, "--long takes two columns; give the names', then the values'");
    if (job->final && !job->service.state_path)
        return FAIL_USAGE(error, "only --state keeps the last step back; give it, or drop --final");
    return time_options_check(&reading->time, error);
}

static bool resume(Job *job, Error *error)
{
    if (!job->service.state_path)
        return true;
    job->state = (StateFile){job->service.state_path, resampler_restore, resampler_save,
                             .context = &job->resampler};
    job->service.state = &job->state;
    return state_file_open(&job->state, error);
}

static bool resample(Job *job)
{
    Tool *tool = &job->tool;
    Error *error = &tool->error;
    Service *service = &job->service;
    job->options.max_memory = tool->max_memory;
    if (!check_options(job, error) || !tool_open_output(tool, OUTPUT_TEXT) ||
        !resampler_open(&job->resampler, &job->options, &tool->output, error) ||
        !resume(job, error) || !service_start(service) || !service_read_all(service, 0, read_text))
        return false;
    /* Any of the unread rows could belong to any step. */
    if (service->unfinished && !job->resampler.live)
        return FAIL(error, "%s: interrupted before its end, so no row was written",
                    service->unfinished);
    return resampler_finish(&job->resampler, service->state && !job->final, error) &&
           service_take_checkpoint(service) && service_commit(service);
}

int main(int argc, char **argv)
{
    static Job job;
    ResampleOptions *settings = &job.options;
    SampleOptions *samples = &settings->reading;
    settings->hold = settings->late = settings->max_gap = -1;
    job.service = (Service){
        &job.tool, &job, flush, .alarm = alarm_time, .ring = ring, .reading = reading,
    };
    const Option options[] = {
        {"every", 0, "TIME", "the step, such as 15m", .parse = option_step,
         .target.number = &settings->every},
        {"columns", 0, "COLS", "the values to take; with --long, their names (all numeric ones)",
         AS_COLUMNS(&samples->columns)},
        {"long", 0, "NAME,VALUE", "each row has one value, and the name of its column",
         AS_COLUMNS(&samples->pair)},
        {"by", 0, "[COL=]HOW",
         "mean, last, min, max, sum, count, level, increase or angle; may be repeated (mean)",
         AS_CUSTOM(option_by, &samples->rules)},
        {"hold", 0, "TIME", "carry a value into empty steps for this long", .parse = option_wait,
         .target.number = &settings->hold},
        {"late", 0, "TIME", "a pipe is a live feed: write a step this long after its end",
         .parse = option_wait, .target.number = &settings->late},
        {"max-gap", 0, "TIME", "the longest gap that gets rows (about a year)",
         AS_SECONDS(&settings->max_gap)},
        {"final", 0, NULL, "with --state, write the step under way too", AS_FLAG(&job.final)},
        {"na", 0, "TEXT", "one more marker of a missing value; may be repeated",
         AS_REPEATED(&samples->markers)},
        {0},
    };
    tool_init(&job.tool, &about);
    time_options_add(&job.tool, &samples->time);
    tool_add_options(&job.tool, options);
    key_options_add(&job.tool, &samples->keys);
    service_add_options(&job.service);
    text_options_add(&job.tool, &samples->text);
    tool_parse(&job.tool, argc, argv);

    bool ok = resample(&job);
    service_close(&job.service);
    resampler_close(&job.resampler);
    return tool_finish(&job.tool, ok);
}

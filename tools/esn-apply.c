#include "apply/model.h"
#include "apply/saver.h"
#include "cli/service.h"
#include "cli/text_options.h"
#include "text/number.h"

#define DEFAULT_ALARM_RATE 0.01

static const About about = {
    .name = "esn-apply",
    .usage = "[--key COLS] [--state FILE] [OPTION...] READOUT [FILE...]",
    .summary = "Echo each row of text, or of states from esn-run, with its predictions appended.",
    .example = "esn-signal tanks > train.csv\n"
               "esn-gen --inputs u --calibrate train.csv > tanks.spec\n"
               "esn-run tanks.spec train.csv | esn-fit --target y > tanks.readout\n"
               "esn-signal tanks --seed 2 | esn-apply --interval 0.9 tanks.readout | tail\n",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
};

typedef struct {
    Tool tool;
    TextOptions text;
    KeyOptions keys;
    ApplierOptions applying;
    bool alarm, simulate, fill;
    uint64_t generate;
    Saver saver;
    LiveModel live;
    Service service;
} Job;

static bool flush(void *context, Error *error)
{
    return output_flush(&((Job *)context)->tool.output, error);
}

static void point_saves_at_model(Job *job)
{
    SinkState *kept = &job->live.model->applier.kept;
    struct iovec *changed_by_save = job->service.saving.results;
    job->service.checkpoint.sink = kept;
    if (!job->saver.path)
        return;
    changed_by_save[0] = (struct iovec){&job->saver, sizeof job->saver};
    changed_by_save[1] = (struct iovec){&kept->readout, sizeof kept->readout};
}

static bool reload(void *context, Error *error)
{
    Job *job = context;
    Saver *saver = &job->saver;
    Digest loaded = saver->path ? file_digest(job->applying.readout_path) : (Digest){0};
    bool taken;
    if (!live_model_reload(&job->live, job->service.stepper, &taken, error))
        return false;
    point_saves_at_model(job);
    if (saver->path && taken)
        saver_follow(saver, &loaded);
    return true;
}

static bool save_readout(void *context, Error *error)
{
    Job *job = context;
    return saver_save(&job->saver, &job->live.model->applier, error);
}

static bool needs_text(const Job *job)
{
    return job->service.state_path || job->applying.loop != LOOP_OPEN || job->generate > 0;
}

static bool open_stepper(Job *job)
{
    Applier *applier = &job->live.model->applier;
    StepperOptions stepping = applier_stepping(applier, &job->text);
    return applier_prepare(applier, stepping.key->name, &job->tool.error) &&
           service_open_stepper(&job->service, &stepping, &applier->sink, &applier->kept);
}

static bool read_input(void *context, Input *input, Error *error)
{
    Job *job = context;
    Service *service = &job->service;
    for (bool first = true;; first = false) {
        Ahead ahead = AHEAD_NOTHING;
        service->awaits_end_frame = false;
        if (!(first ? look_ahead : look_further_ahead)(input, &ahead, error))
            return false;
        if (ahead == AHEAD_NOTHING)
            return true;

        if (ahead == AHEAD_TEXT)
            return (service->stepper || open_stepper(job)) &&
                   stepper_run(service->stepper, input, error);
        if (needs_text(job))
            return FAIL_USAGE(error,
                              "%s: --state and closed loops need text, not states; give the rows "
                              "straight to esn-apply",
                              input->name);
        service->awaits_end_frame = job->live.reads_frames = true;
        if (!frame_source_run(&job->live.frames, input, ahead, error))
            return false;
    }
}

static bool settle_options(Job *job, Error *error)
{
    ApplierOptions *applying = &job->applying;
    if (job->simulate && job->fill)
        return FAIL_USAGE(error, "--simulate already replaces what --fill would; give one");
    if (job->saver.path && applying->forecast.forget == 0)
        return FAIL_USAGE(error, "--save keeps what --adapt learns; give --adapt too");
    if (job->saver.path && strcmp(job->saver.path, "-") == 0)
        return FAIL_USAGE(error, "--save cannot share stdout with the rows; name a file");
    if (job->alarm && applying->forecast.alarm_rate == 0)
        applying->forecast.alarm_rate = DEFAULT_ALARM_RATE;
    applying->loop = job->simulate ? LOOP_SIMULATE : job->fill ? LOOP_FILL : LOOP_OPEN;

    applying->generating = job->generate > 0;
    applying->readout_path = job->tool.operands[0];
    applying->max_memory = job->tool.max_memory;
    job->service.save = job->saver.path ? save_readout : NULL;
    if (job->saver.path)
        job->saver.known = file_digest(job->saver.path);
    return true;
}

/* What the output alone does not tell the tools that read it. */
static void advise_scoring(const Job *job)
{
    const Applier *applier = &job->live.model->applier;
    const Stepper *stepper = job->service.stepper;
    const Reporter *reporter = &job->tool.reporter;
    if (applier->key_remembered && keys_count(stepper->key_table) > 1)
        report_warning(reporter,
                       "the rows were kept apart by --key %s, as in training; esn-score and "
                       "esn-plot need that too",
                       key_name_quoted(applier->remembered_key.name).text);
    const TextList *markers = &applier->spec.markers;
    for (size_t i = 0; applier->target_slots[0] != NO_SLOT && i < markers->count; i++)
        if (number_parse(span_of(markers->items[i]), &(double){0}))
            report_warning(reporter,
                           "%s counts as missing here, but is echoed; esn-score, esn-plot and "
                           "esn-watch need --na for it too",
                           markers->items[i]);
    if (applier->bridged && !job->applying.with_age &&
        goal_reach(&applier->predictor->readout.goal) > 0)
        report_warning(
            reporter,
            "bridged steps have no rows; give --age, if esn-score or esn-plot is to count them");
}

static bool apply(Job *job)
{
    Tool *tool = &job->tool;
    Error *error = &tool->error;
    Service *service = &job->service;
    if (!settle_options(job, error) || !tool_open_output(tool, OUTPUT_TEXT) ||
        !live_model_open(&job->live, error) || (needs_text(job) && !open_stepper(job)))
        return false;
    point_saves_at_model(job);
    if (!service_start(service) || !service_read_all(service, 1, read_input) ||
        !service_take_checkpoint(service))
        return false;
    /* The checkpoint is from before the made-up rows, so real ones can follow it. */
    if (!service_generate(service, job->generate))
        return false;
    applier_report(&job->live.model->applier);
    advise_scoring(job);
    return service_commit(service) && future_feed_conclude(&job->live.model->future, error);
}

int main(int argc, char **argv)
{
    Job job = {
        .applying = {.keys = &job.keys, .reporter = &job.tool.reporter},
        .live = {&job.applying, &job.text, .output = &job.tool.output},
        .service = {&job.tool, &job, flush, .reload = reload},
    };
    ForecastOptions *forecast = &job.applying.forecast;
    const Option options[] = {
        {"interval", 0, "P", "append _lo and _hi, which hold this share of true values",
         AS_FRACTION(&forecast->coverage)},
        {"future", 0, "FILE", "the coming values of the readout's known inputs",
         AS_TEXT(&job.live.future_path)},
        {"digits", 0, "N", "round predictions to N significant digits",
         AS_COUNT(&job.applying.digits, 1, MOST_DIGITS)},
        {"alarm", 0, NULL, "append _anomaly, _alarm and esn_out_of_range", AS_FLAG(&job.alarm)},
        {"alarm-rate", 0, "P", "the same, with this rate of false alarms (0.01)",
         AS_FRACTION(&forecast->alarm_rate)},
        {"flag-range", 0, NULL, "append only esn_out_of_range", AS_FLAG(&job.applying.flag_range)},
        {"age", 0, NULL, "append esn_age, which is 0 where a sequence starts",
         AS_FLAG(&job.applying.with_age)},
        {"per-row", 0, NULL, "label each row alone, and not its sequence so far",
         AS_FLAG(&forecast->per_row)},
        {"adapt", 0, "FORGET", "learn from each true value; 0.999 remembers about 1000 rows",
         AS_NUMBER(&forecast->forget, 0.5, 1)},
        {"save", 0, "FILE", "write the adapted readout here", AS_OUTPUT(&job.saver.path),
         .writes = FILE_READOUT},
        {"generate", 'g', "K", "run free for K more rows after the input ends",
         AS_U64(&job.generate)},
        {"simulate", 0, NULL, "after the washout, feed back predictions in place of their inputs",
         AS_FLAG(&job.simulate)},
        {"fill", 0, NULL, "feed them back only where a cell is missing", AS_FLAG(&job.fill)},
        {0},
    };
    tool_init(&job.tool, &about);
    tool_add_options(&job.tool, options);
    key_options_add(&job.tool, &job.keys);
    service_add_options(&job.service);
    text_options_add(&job.tool, &job.text);
    tool_parse(&job.tool, argc, argv);

    bool ok = apply(&job);
    service_close(&job.service);
    live_model_close(&job.live);
    column_free(&job.keys.column);
    return tool_finish(&job.tool, ok);
}

#include <math.h>

#include "cli/service.h"
#include "cli/text_options.h"
#include "flow/frame_source.h"
#include "forecast/intake.h"
#include "text/number.h"

static const About about = {
    .name = "esn-forecast",
    .usage = "[--future FILE] [--from TIME [--stride N]] [--interval P] [--state FILE] READOUT "
             "[FILE...]",
    .summary = "Write a table of what comes after the rows, or back-test from a time on.",
    .example = "esn-signal load > load.csv\n"
               "esn-tune --time time --target power --horizon 1-24 --trials 1 \\\n"
               "    load.csv > load.readout\n"
               "esn-forecast --interval 0.8 --digits 4 load.readout load.csv\n",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
};

typedef struct {
    Tool tool;
    TextOptions text;
    KeyOptions keys;
    ApplierOptions applying;
    const char *future_path, *from;
    unsigned stride;
    Applier applier;
    Timeline timeline;
    Future future;
    TableWriter writer;
    Origins origins;
    Intake intake;
    Service service;
} Job;

static bool flush(void *context, Error *error)
{
    return output_flush(&((Job *)context)->tool.output, error);
}

static bool read_input(void *context, Input *input, Error *error)
{
    return expect_plain_text(input, error) &&
           stepper_run(((Job *)context)->service.stepper, input, error);
}

static bool open_model(Job *job, Error *error)
{
    Applier *applier = &job->applier;
    job->applying.readout_path = job->tool.operands[0];
    job->applying.max_memory = job->tool.max_memory;
    if (!applier_open(applier, &job->applying, NULL, error))
        return false;
    const Goal *goal = &applier->predictor->readout.goal;
    if (goal->classify)
        return FAIL_USAGE(error, "the readout is of classes; give it to esn-apply");
    job->writer = (TableWriter){&job->tool.output,
                                &applier->spec,
                                goal,
                                &job->timeline,
                                job->applying.forecast.coverage > 0,
                                .digits = job->applying.digits};
    job->origins =
        (Origins){.future = &job->future,
                  .writer = &job->writer,
                  .from = NAN,
                  .from_is_number = job->from && number_parse(span_of(job->from), &(double){0}),
                  .stride = job->stride ? job->stride : 1};
    return timeline_open(&job->timeline, &applier->spec, goal, error) &&
           (!job->from || timeline_parse(&job->timeline, job->from, &job->origins.from, error) ||
            FAIL_AT(error, "--from: ")) &&
           (!job->future_path ||
            future_read(&job->future, job->future_path, &applier->spec, &job->timeline,
                        applier_key(applier), &job->text, job->tool.max_memory, error));
}

static bool open_stepper(Job *job, Error *error)
{
    Intake *intake = &job->intake;
    StepperOptions stepping = applier_stepping(&job->applier, &job->text);
    stepping.deferral = &intake->deferral;
    job->applier.options.further_bytes = future_bytes(&job->future);
    if (!intake_open(intake, stepping.key->name, error) ||
        !service_open_stepper(&job->service, &stepping, &intake->sink, &intake->kept))
        return false;
    intake_start(intake, job->service.stepper);
    return true;
}

/* The rows are worth keeping even if no forecast came of them, but an empty table is not. */
static bool conclude(Job *job)
{
    Service *service = &job->service;
    Error verdict;
    bool ok = origins_conclude(&job->origins, service->state_path, &verdict);
    if (ok)
        table_writer_finish(&job->writer);
    if (ok || job->writer.origins > 0
            ? !service_commit(service)
            : service->state && !state_file_commit(service->state, &job->tool.error))
        return false;
    if (!ok)
        job->tool.error = verdict;
    return ok;
}

static bool forecast(Job *job)
{
    Error *error = &job->tool.error;
    Service *service = &job->service;
    if (job->stride && !job->from)
        return FAIL_USAGE(error, "--stride thins a back-test; give --from too");
    /* The checkpoint is from before the forecasts, so nothing of the future is in it. */
    return tool_open_output(&job->tool, OUTPUT_TEXT) && open_model(job, error) &&
           open_stepper(job, error) && service_start(service) &&
           service_read_all(service, 1, read_input) && service_take_checkpoint(service) &&
           intake_finish(&job->intake, error) && conclude(job);
}

int main(int argc, char **argv)
{
    Job job = {
        .applying = {.keys = &job.keys, .reporter = &job.tool.reporter},
        .intake = {&job.applier, &job.origins},
        .service = {&job.tool, &job, flush},
    };
    const Option options[] = {
        {"future", 0, "FILE", "the known inputs of the rows to come", AS_TEXT(&job.future_path)},
        {"from", 0, "TIME", "back-test: forecast from every row from this time on",
         AS_TEXT(&job.from)},
        {"stride", 0, "N", "or from every Nth", AS_COUNT(&job.stride, 1, UINT32_MAX)},
        {"interval", 0, "P", "add _lo and _hi, which hold this share of true values",
         AS_FRACTION(&job.applying.forecast.coverage)},
        {"digits", 0, "N", "round predictions to N significant digits",
         AS_COUNT(&job.applying.digits, 1, MOST_DIGITS)},
        {0},
    };
    tool_init(&job.tool, &about);
    tool_add_options(&job.tool, options);
    key_options_add(&job.tool, &job.keys);
    service_add_options(&job.service);
    text_options_add(&job.tool, &job.text);
    tool_parse(&job.tool, argc, argv);

    bool ok = forecast(&job);
    intake_close(&job.intake);
    service_close(&job.service);
    origins_close(&job.origins);
    table_writer_close(&job.writer);
    future_free(&job.future);
    applier_close(&job.applier);
    column_free(&job.keys.column);
    return tool_finish(&job.tool, ok);
}

#include "cli/service.h"
#include "cli/text_options.h"
#include "flow/frame_source.h"
#include "flow/state_writer.h"
#include "format/readout_file.h"
#include "reservoir/generate.h"

static const About about = {
    .name = "esn-run",
    .usage = "[--text] [--key COLS] [--state FILE] [OPTION...] SPEC [FILE...]",
    .summary =
        "Drive a reservoir with rows of text, and write its states for esn-fit or esn-apply.",
    .example = "esn-signal tanks > train.csv\n"
               "esn-gen --inputs u --calibrate train.csv > tanks.spec\n"
               "esn-run tanks.spec train.csv | esn-fit --target y > tanks.readout\n",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
};

typedef struct {
    Tool tool;
    bool as_text;
    TextOptions text;
    KeyOptions keys;
    StepperOptions stepping;
    Spec spec;
    StateWriter writer;
    Service service;
} Job;

static bool flush(void *context, Error *error)
{
    Job *job = context;
    return state_writer_flush(&job->writer, error);
}

static bool read_text(void *context, Input *input, Error *error)
{
    Job *job = context;
    return expect_plain_text(input, error) && stepper_run(job->service.stepper, input, error);
}

static bool run(Job *job)
{
    Tool *tool = &job->tool;
    Error *error = &tool->error;
    Spec *spec = &job->spec;
    Service *service = &job->service;
    RowSink *sink = &job->writer.sink;
    if (job->stepping.noise > 0 && service->state_path)
        return FAIL_USAGE(error,
                          "--noise is for training and cannot be resumed; drop it or --state");
    if (!tool_open_output(tool, job->as_text ? OUTPUT_TEXT : OUTPUT_BINARY) ||
        !model_load(spec, NULL, tool->operands[0], tool->max_memory, error))
        return false;

    /* Beside its key state, a state lies in the output's buffer, as text at up to six times its
     * size. */
    double key_state = (double)key_layout(spec).sink_at;
    uint64_t key_cap = 0;
    if (!keys_plan(&job->keys, job->keys.column.name, key_state,
                   spec_memory_bytes(spec) + key_state * (job->as_text ? 6 : 1), tool->max_memory,
                   &key_cap, error) ||
        !state_writer_open(&job->writer, spec, job->as_text, &tool->output, error))
        return false;
    sink->key_cap = key_cap;
    job->stepping.defer_windows = job->writer.batch.spec != NULL;

    const SinkState none = {0};
    return service_open_stepper(service, &job->stepping, sink, &none) && service_start(service) &&
           service_read_all(service, 1, read_text) && service_take_checkpoint(service) &&
           state_writer_end(&job->writer, service->interrupted, error) && service_commit(service);
}

int main(int argc, char **argv)
{
    Job job = {
        .stepping = {&job.spec, &job.text, &job.keys.column, .noise_seed = 1},
        .service = {&job.tool, &job, .flush = flush},
    };
    const Option options[] = {
        {"text", 0, NULL, "write the states as text, for awk and people", AS_FLAG(&job.as_text)},
        {"noise", 0, "X",
         "for training a closed loop: add noise of this deviation to the scaled inputs",
         AS_NUMBER(&job.stepping.noise, 0, MAX_NOISE)},
        {"seed", 's', "N", "seed of that noise (1)", AS_U64(&job.stepping.noise_seed)},
        {0},
    };
    tool_init(&job.tool, &about);
    tool_add_options(&job.tool, options);
    key_options_add(&job.tool, &job.keys);
    service_add_options(&job.service);
    text_options_add(&job.tool, &job.text);
    tool_parse(&job.tool, argc, argv);

    bool ok = run(&job);
    state_writer_close(&job.writer);
    service_close(&job.service);
    spec_free(&job.spec);
    column_free(&job.keys.column);
    return tool_finish(&job.tool, ok);
}

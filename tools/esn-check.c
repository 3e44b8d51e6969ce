#include <math.h>

#include "base/memory.h"
#include "check/check_report.h"
#include "check/diagnose_text.h"
#include "cli/text_options.h"
#include "format/readout_file.h"
#include "format/spec_file.h"

static const About about = {
    .name = "esn-check",
    .usage = "[--json] [--rows N] [--delays N] [OPTION...] SPEC [FILE]",
    .summary = "Measure what a reservoir does, and fail if it diverges or does not forget.",
    .example = "esn-gen --inputs u --units 50 > small.spec\n"
               "esn-check small.spec\n",
    .fewest_operands = 1,
    .most_operands = 2,
};

typedef struct {
    TextOptions text;
    uint64_t seed;
    unsigned rows, delays;
    bool json;
} Request;

/* esn-tune writes no spec, only a readout that holds one. */
static bool load_reservoir(Spec *spec, const char *path, uint64_t max_memory, Error *error)
{
    Input input;
    FrameReader reader = {.input = &input};
    FileKind kind;
    Readout readout = {0};
    bool ok = input_open(&input, path, error) &&
              container_peek_kind(&input, "a spec or a readout", &kind, error) &&
              (kind == FILE_READOUT ? readout_read(&reader, max_memory, spec, &readout, error)
                                    : spec_read(&reader, max_memory, spec, error)) &&
              container_expect_nothing_more(&input, error);
    readout_free(&readout);
    input_close(&input);
    return ok;
}

static bool plan(Tool *tool, const Request *request, CheckReport *report)
{
    const Spec *spec = report->spec;
    report->capacity = capacity_plan(spec, request->delays);
    if (report->capacity.delays * spec_channel_count(spec) > CAPACITY_MOST_READOUTS)
        return FAIL_USAGE(&tool->error,
                          "--delays times the inputs is past the limit of %d; use "
                          "at most --delays %zu",
                          CAPACITY_MOST_READOUTS,
                          CAPACITY_MOST_READOUTS / spec_channel_count(spec));
    double watching = diagnosis_bytes(spec), fitting = capacity_bytes(&report->capacity, spec);
    return memory_allows(tool->max_memory, spec_memory_bytes(spec) + fmax(watching, fitting),
                         fitting > watching ? "skip the memory capacity with --delays 0"
                                            : "check a smaller reservoir",
                         &tool->error);
}

static bool diagnose(Tool *tool, const Request *request, CheckReport *report)
{
    Diagnosis *diagnosis = diagnosis_open(report->spec, request->seed, &tool->error);
    if (!diagnosis)
        return false;
    bool ok = true;
    if (report->file) {
        Input input = {0};
        ok = input_open(&input, report->file, &tool->error) &&
             diagnose_text(diagnosis, report->spec, &input, &request->text, request->rows,
                           &tool->error);
        input_close(&input);
    } else {
        diagnosis_add_noise(diagnosis, request->rows, &tool->reporter);
    }
    report->findings = diagnosis_finish(diagnosis);
    diagnosis_close(diagnosis);
    if (report->findings.verdict == VERDICT_DIVERGES)
        report->capacity.skipped = "the reservoir diverges";
    return ok && capacity_measure(&report->capacity, report->spec, request->seed, &tool->reporter,
                                  &tool->error);
}

/* The report of a reservoir that fails is still whole, so it is written before the verdict. */
static bool conclude(Tool *tool, const Request *request, const CheckReport *report)
{
    Summary summary = {.out = &tool->output.buffer, .json = request->json, .digits = 4};
    check_report_add(&summary, report);
    if (report->findings.verdict == VERDICT_FORGETS ? !output_flush(&tool->output, &tool->error)
                                                    : !output_commit(&tool->output, &tool->error))
        return false;
    return check_report_judge(report, &tool->reporter, &tool->error) ||
           FAIL_AT(&tool->error, "%s: ", tool_operand(tool, 0));
}

int main(int argc, char **argv)
{
    Spec spec = {0};
    Request request = {.seed = 1, .delays = UNSET};
    CheckReport report = {.spec = &spec, .delta = 0.05};
    const Option options[] = {
        {"json", 0, NULL, "print JSON", AS_FLAG(&request.json)},
        {"rows", 0, "N", "generate this many rows, or read at most this many",
         AS_COUNT(&request.rows, 1, 1e9)},
        {"delays", 0, "N", "delays to try for the memory capacity; 0 skips it",
         AS_COUNT(&request.delays, 0, CAPACITY_MOST_READOUTS)},
        {"delta", 0, "P", "chance that the guaranteed bound fails (0.05)",
         AS_FRACTION(&report.delta)},
        {"seed", 0, "N", "of the noise and the other starts (1)", AS_U64(&request.seed)},
        {0},
    };
    Tool tool;
    tool_init(&tool, &about);
    tool_add_options(&tool, options);
    text_options_add(&tool, &request.text);
    tool_parse(&tool, argc, argv);
    report.file = tool.operand_count > 1 ? tool.operands[1] : NULL;

    const char *path = tool_operand(&tool, 0);
    bool ok = load_reservoir(&spec, path, tool.max_memory, &tool.error) &&
              plan(&tool, &request, &report) && tool_open_output(&tool, OUTPUT_TEXT) &&
              diagnose(&tool, &request, &report) && conclude(&tool, &request, &report);
    spec_free(&spec);
    return tool_finish(&tool, ok);
}

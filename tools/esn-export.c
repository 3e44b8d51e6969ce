#include "cli/tool.h"
#include "export/export.h"
#include "format/readout_file.h"

static const About about = {
    .name = "esn-export",
    .usage = "[--name PREFIX] [OPTION...] READOUT",
    .summary = "Write a readout as one C header, for a microcontroller or another program.",
    .example = "esn-signal tanks > tanks.csv\n"
               "esn-gen --inputs u --calibrate tanks.csv > tanks.spec\n"
               "esn-run tanks.spec tanks.csv | esn-fit --target y > tanks.readout\n"
               "esn-export --name tanks tanks.readout > tanks.h\n",
    .fewest_operands = 1,
    .most_operands = 1,
};

static void report(const Reporter *reporter, const char *prefix, const Spec *spec,
                   const Footprint *footprint)
{
    report_warning(reporter,
                   "needs at most %zu bytes of RAM (state %zu, stack %zu) and %zu bytes of flash "
                   "(constants %zu, code %zu) on a Cortex-M4",
                   footprint->ram_bytes, footprint->state_bytes,
                   footprint->ram_bytes - footprint->state_bytes, footprint->flash_bytes,
                   footprint->constant_bytes, footprint->code_bytes);
    if (spec->max_gap > 0)
        report_warning(reporter,
                       "the header sees no times; call %s_reset after a gap of more than %g s",
                       prefix, spec->max_gap);
    if (spec->markers.count > 0)
        report_warning(reporter, "the header knows no --na markers; pass NaN for a missing value");
}

int main(int argc, char **argv)
{
    Tool tool;
    const char *prefix = "esn";
    const Option options[] = {
        {"name", 0, "PREFIX", "begin every name in the header with this (esn)", AS_TEXT(&prefix)},
        {0},
    };
    tool_init(&tool, &about);
    tool_add_options(&tool, options);
    tool_parse(&tool, argc, argv);

    Error *error = &tool.error;
    Spec spec = {0};
    Readout readout = {0};
    Footprint footprint;
    bool ok = export_check_prefix(prefix, error) && tool_open_output(&tool, OUTPUT_TEXT) &&
              model_load(&spec, &readout, tool.operands[0], tool.max_memory, error) &&
              export_write(&tool.output, prefix, &spec, &readout, &footprint, error);
    if (ok)
        report(&tool.reporter, prefix, &spec, &footprint);
    readout_free(&readout);
    spec_free(&spec);
    return tool_finish(&tool, ok);
}

#include "flow/input_warnings.h"

#include <inttypes.h>

#include "base/memory.h"

/* The paper's guarantees end at the edge of the range; all else degrades gently. */
static bool is_strict(const Spec *spec)
{
    return recipe_is_papers(&spec->recipe) && !spec->units_fitted;
}

bool warnings_open(InputWarnings *warnings, const Spec *spec, const Reporter *reporter,
                   Error *error)
{
    *warnings = (InputWarnings){spec, reporter,
                                .inputs = allocate(spec->input_count, sizeof(InputCounts), error)};
    for (size_t i = 0; warnings->inputs && i < spec->input_count; i++)
        warnings->inputs[i].expected =
            (is_strict(spec) ? input_range : input_far_range)(spec, &spec->inputs[i]);
    return warnings->inputs != NULL;
}

void warnings_close(InputWarnings *warnings)
{
    free(warnings->inputs);
    *warnings = (InputWarnings){0};
}

static Quoted name_of(const InputWarnings *warnings, size_t input)
{
    return quoted(span_of(warnings->spec->inputs[input].column.name));
}

static const char *outside_what(const InputWarnings *warnings, size_t input)
{
    if (warnings->spec->inputs[input].form == INPUT_CATEGORICAL)
        return "of a mode that calibration never saw";
    if (input_scale_runs(warnings->spec, &warnings->spec->inputs[input]))
        return "far from the recent level";
    return is_strict(warnings->spec) ? "outside [-1, 1] after scaling"
                                     : "far outside the calibration range";
}

void warnings_glitch(InputWarnings *warnings, const InputReader *reader, size_t input)
{
    if (worth_reporting(++warnings->inputs[input].glitches))
        records_warn(&reader->records,
                     "column %s: %s is a glitch like those in calibration, so it counts as missing",
                     name_of(warnings, input).text,
                     quoted(fields_text(reader->records.fields, reader->slots[input])).text);
}

/* The paper's kinds leave their range in ordinary use, and a mode is the same news each time. */
static bool is_news(InputWarnings *warnings, size_t input)
{
    const Spec *spec = warnings->spec;
    bool once = spec->inputs[input].form != INPUT_NUMBER || is_strict(spec);
    return episodes_add(&warnings->inputs[input].outside, warnings->rows,
                        once ? UINT64_MAX : spec->washout);
}

void warnings_outside(InputWarnings *warnings, const InputReader *reader, size_t input)
{
    const Records *records = &reader->records;
    if (!is_news(warnings, input))
        return;
    if (warnings->spec->inputs[input].form == INPUT_CATEGORICAL)
        records_warn(records,
                     "column %s: %s is a mode that calibration never saw, so it counts as none of "
                     "them; calibrate and train on data that has it",
                     name_of(warnings, input).text,
                     quoted(fields_text(records->fields, reader->slots[input])).text);
    else
        records_warn(records, "column %s: %g is %s; check the sensor%s",
                     name_of(warnings, input).text, reader->values[input],
                     outside_what(warnings, input),
                     input_scale_runs(warnings->spec, &warnings->spec->inputs[input])
                         ? ""
                         : ", or calibrate on wider data");
}

void warnings_report(const InputWarnings *warnings)
{
    for (size_t i = 0; i < warnings->spec->input_count; i++) {
        const InputCounts *input = &warnings->inputs[i];
        if (input->missing > 0)
            report_warning(warnings->reporter,
                           "column %s: %" PRIu64 " of %" PRIu64 " values missing",
                           name_of(warnings, i).text, input->missing, warnings->rows);
        if (input->glitches > 0)
            report_warning(warnings->reporter,
                           "column %s: %" PRIu64 " of %" PRIu64 " values are glitches",
                           name_of(warnings, i).text, input->glitches, warnings->rows);
        if (input->outside.rows > 0)
            report_warning(warnings->reporter, "column %s: %" PRIu64 " of %" PRIu64 " values %s",
                           name_of(warnings, i).text, input->outside.rows, warnings->rows,
                           outside_what(warnings, i));
    }
    static const char *const totals[ODDITIES] = {
        "rows skipped", "records without our fields, passed through", "records without a key",
        "closed loops that diverged"};
    for (size_t i = 0; i < ODDITIES; i++)
        if (warnings->odd[i] > 0)
            report_warning(warnings->reporter, "%s: %" PRIu64, totals[i], warnings->odd[i]);
}

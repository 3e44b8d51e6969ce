#include "flow/input_warnings.h"

#include <inttypes.h>

#include "base/memory.h"
#include "flow/input_reader.h"

#define PLACE "%s:%" PRIu64 ": "
#define PLACE_OF(records) (records)->name, (records)->record.line

bool warnings_open(InputWarnings *warnings, const Spec *spec, const Reporter *reporter,
                   Error *error)
{
    *warnings = (InputWarnings){spec, reporter,
                                .inputs = allocate(spec->input_count, sizeof(InputCounts), error)};
    /* The paper's guarantees end at the edge of the range; the other kinds degrade gently. */
    bool strict = recipe_is_papers(&spec->recipe);
    for (size_t i = 0; warnings->inputs && i < spec->input_count; i++)
        warnings->inputs[i].expected =
            (strict ? input_range : input_far_range)(spec, &spec->inputs[i]);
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

static const char *outside_what(const InputWarnings *warnings)
{
    return recipe_is_papers(&warnings->spec->recipe) ? "outside [-1, 1] after scaling"
                                                     : "far outside the calibration range";
}

void warnings_absent(InputWarnings *warnings, const Records *records, size_t input)
{
    if (warnings->inputs[input].missing == 0)
        report_warning(warnings->reporter,
                       PLACE "the record has no field %s, so it counts as missing; check the name",
                       PLACE_OF(records), name_of(warnings, input).text);
}

void warnings_outside(InputWarnings *warnings, const Records *records, size_t input, double value)
{
    if (warnings->inputs[input].outside++ == 0)
        report_warning(warnings->reporter,
                       PLACE "column %s: %g is %s; check the sensor, or calibrate on wider data",
                       PLACE_OF(records), name_of(warnings, input).text, value,
                       outside_what(warnings));
}

/* Before any row of ours, it may just as well be a misspelt name. */
void warnings_foreign(InputWarnings *warnings, const Records *records)
{
    if (warnings->foreign++ == 0 && warnings->rows == 0)
        report_warning(warnings->reporter,
                       PLACE "the record has none of the inputs, such as %s, and passes through",
                       PLACE_OF(records), name_of(warnings, 0).text);
}

void warnings_keyless(InputWarnings *warnings, const Records *records, const char *key_name)
{
    if (warnings->keyless++ == 0)
        report_warning(warnings->reporter,
                       PLACE "the record has no field %s, so it shares one state with all that "
                             "lack a key; check --key",
                       PLACE_OF(records), QUOTED(key_name));
}

void warnings_timeless(InputWarnings *warnings, const Records *records)
{
    if (warnings->timeless++ == 0)
        report_warning(
            warnings->reporter,
            PLACE
            "the record has no time in %s, so a gap here would go unseen; check esn-gen --time",
            PLACE_OF(records), QUOTED(warnings->spec->time.name));
}

void warnings_backwards(InputWarnings *warnings, const Records *records)
{
    if (warnings->backwards++ == 0)
        report_warning(warnings->reporter,
                       PLACE "time runs backwards; if the logger writes the newest row first, "
                             "reverse the rows, as with tac",
                       PLACE_OF(records));
}

void warnings_gap(InputWarnings *warnings, const Records *records, double seconds)
{
    if (worth_reporting(++warnings->gaps))
        report_warning(warnings->reporter, PLACE "a gap of %.6g s starts a new sequence",
                       PLACE_OF(records), seconds);
}

static void report_count(const InputWarnings *warnings, const char *what, uint64_t count)
{
    if (count > 0)
        report_warning(warnings->reporter, "%s: %" PRIu64, what, count);
}

void warnings_report(const InputWarnings *warnings)
{
    for (size_t i = 0; i < warnings->spec->input_count; i++) {
        const InputCounts *input = &warnings->inputs[i];
        if (input->missing > 0)
            report_warning(warnings->reporter,
                           "column %s: %" PRIu64 " of %" PRIu64 " values missing",
                           name_of(warnings, i).text, input->missing, warnings->rows);
        if (input->outside > 0)
            report_warning(warnings->reporter, "column %s: %" PRIu64 " of %" PRIu64 " values %s",
                           name_of(warnings, i).text, input->outside, warnings->rows,
                           outside_what(warnings));
    }
    report_count(warnings, "rows skipped", warnings->skipped);
    report_count(warnings, "records without our fields, passed through", warnings->foreign);
    report_count(warnings, "records without a key", warnings->keyless);
    report_count(warnings, "records without a time", warnings->timeless);
    report_count(warnings, "gaps that started a new sequence", warnings->gaps);
    report_count(warnings, "steps backwards in time", warnings->backwards);
}

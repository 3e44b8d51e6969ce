#include "flow/tally.h"

#include <inttypes.h>

#include "base/memory.h"
#include "flow/input_reader.h"

#define PLACE "%s:%" PRIu64 ": "
#define PLACE_OF(records) (records)->name, (records)->record.line

bool tally_open(Tally *tally, const Spec *spec, const Reporter *reporter, Error *error)
{
    *tally =
        (Tally){spec, reporter, .inputs = allocate(spec->input_count, sizeof(InputTally), error)};
    /* The paper's guarantees end at the edge of the range; the other kinds degrade gently. */
    bool strict = recipe_is_papers(&spec->recipe);
    for (size_t i = 0; tally->inputs && i < spec->input_count; i++)
        tally->inputs[i].expected =
            (strict ? input_range : input_far_range)(spec, &spec->inputs[i]);
    return tally->inputs != NULL;
}

void tally_close(Tally *tally)
{
    free(tally->inputs);
    *tally = (Tally){0};
}

static Quoted name_of(const Tally *tally, size_t input)
{
    return quoted(span_of(tally->spec->inputs[input].column.name));
}

static const char *outside_what(const Tally *tally)
{
    return recipe_is_papers(&tally->spec->recipe) ? "outside [-1, 1] after scaling"
                                                  : "far outside the calibration range";
}

void tally_absent(Tally *tally, const Records *records, size_t input)
{
    if (tally->inputs[input].missing == 0)
        report_warning(tally->reporter,
                       PLACE "the record has no field %s, so it counts as missing; check the name",
                       PLACE_OF(records), name_of(tally, input).text);
}

void tally_outside(Tally *tally, const Records *records, size_t input, double value)
{
    if (tally->inputs[input].outside++ == 0)
        report_warning(tally->reporter,
                       PLACE "column %s: %g is %s; check the sensor, or calibrate on wider data",
                       PLACE_OF(records), name_of(tally, input).text, value, outside_what(tally));
}

/* Before any row of ours, it may just as well be a misspelt name. */
void tally_foreign(Tally *tally, const Records *records)
{
    if (tally->foreign++ == 0 && tally->rows == 0)
        report_warning(tally->reporter,
                       PLACE "the record has none of the inputs, such as %s, and passes through",
                       PLACE_OF(records), name_of(tally, 0).text);
}

void tally_keyless(Tally *tally, const Records *records, const char *key_name)
{
    if (tally->keyless++ == 0)
        report_warning(tally->reporter,
                       PLACE "the record has no field %s, so it shares one state with all that "
                             "lack a key; check --key",
                       PLACE_OF(records), QUOTED(key_name));
}

void tally_timeless(Tally *tally, const Records *records)
{
    if (tally->timeless++ == 0)
        report_warning(
            tally->reporter,
            PLACE
            "the record has no time in %s, so a gap here would go unseen; check esn-gen --time",
            PLACE_OF(records), QUOTED(tally->spec->time.name));
}

void tally_backwards(Tally *tally, const Records *records)
{
    if (tally->backwards++ == 0)
        report_warning(tally->reporter,
                       PLACE "time runs backwards; if the logger writes the newest row first, "
                             "reverse the rows, as with tac",
                       PLACE_OF(records));
}

void tally_gap(Tally *tally, const Records *records, double seconds)
{
    if (worth_reporting(++tally->gaps))
        report_warning(tally->reporter, PLACE "a gap of %.6g s starts a new sequence",
                       PLACE_OF(records), seconds);
}

static void report_count(const Tally *tally, const char *what, uint64_t count)
{
    if (count > 0)
        report_warning(tally->reporter, "%s: %" PRIu64, what, count);
}

void tally_report(const Tally *tally)
{
    for (size_t i = 0; i < tally->spec->input_count; i++) {
        const InputTally *input = &tally->inputs[i];
        if (input->missing > 0)
            report_warning(tally->reporter, "column %s: %" PRIu64 " of %" PRIu64 " values missing",
                           name_of(tally, i).text, input->missing, tally->rows);
        if (input->outside > 0)
            report_warning(tally->reporter, "column %s: %" PRIu64 " of %" PRIu64 " values %s",
                           name_of(tally, i).text, input->outside, tally->rows,
                           outside_what(tally));
    }
    report_count(tally, "rows skipped", tally->skipped);
    report_count(tally, "records without our fields, passed through", tally->foreign);
    report_count(tally, "records without a key", tally->keyless);
    report_count(tally, "records without a time", tally->timeless);
    report_count(tally, "gaps that started a new sequence", tally->gaps);
    report_count(tally, "steps backwards in time", tally->backwards);
}

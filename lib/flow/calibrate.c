#include "flow/calibrate.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "flow/input_reader.h"

typedef struct {
    Spec *spec;
    Records records;
    size_t *slots;
    size_t time_slot;
    double *values;
    uint64_t rows, incomplete_rows;
} Calibration;

bool spec_name_inputs(Spec *spec, const TextList *names, Error *error)
{
    if (names->count == 0)
        return FAIL_USAGE(error, "--inputs is missing; name the columns that drive the reservoir");
    spec->inputs = allocate(names->count, sizeof *spec->inputs, error);
    if (!spec->inputs)
        return false;
    spec->input_count = names->count;
    for (size_t i = 0; i < names->count; i++) {
        Span name = span_of(names->items[i]);
        if (text_list_find(names, name) < i)
            return FAIL_USAGE(error, "--inputs has %s twice; name it once", quoted(name).text);
        if (!column_from_text(&spec->inputs[i].column, name, error))
            return false;
    }
    return true;
}

static bool settle(const Fields *fields, size_t slot, Column *column, Error *error)
{
    return column->lookup != COLUMN_AS_TYPED || fields_settle(fields, slot, column, error);
}

static bool bind_columns(Calibration *job, Error *error)
{
    Spec *spec = job->spec;
    Records *records = &job->records;
    if (!records->fields)
        return FAIL(error, "%s: is empty; calibrate on a text with data rows", records->name);
    if (!inputs_bind(spec, records->fields, job->slots, error))
        return FAIL_AT(error, "%s: ", records->name);
    for (size_t i = 0; i < spec->input_count; i++)
        if (!settle(records->fields, job->slots[i], &spec->inputs[i].column, error))
            return false;
    return !spec->time.name ||
           (records_want(records, &spec->time, COLUMN_REQUIRED, &job->time_slot, error) &&
            settle(records->fields, job->time_slot, &spec->time, error));
}

static bool add_row(Calibration *job, Error *error)
{
    const Spec *spec = job->spec;
    Fields *fields = job->records.fields;
    if (inputs_foreign(spec, job->records.layout, fields, job->slots))
        return true;
    double seconds;
    if (spec->time.name && !fields_time(fields, job->time_slot, &seconds, error))
        return false;
    const SpecInput unscaled = {.scale = 1};
    for (size_t i = 0; i < spec->input_count; i++)
        if (!input_read(&unscaled, fields, job->slots[i], &job->values[i], error))
            return false;
    bool complete = true;
    for (size_t i = 0; i < spec->input_count; i++) {
        if (isnan(job->values[i]))
            complete = false;
        else
            moments_add(&spec->inputs[i].seen, job->values[i]);
    }
    job->rows++;
    job->incomplete_rows += !complete;
    return true;
}

static bool add_rows(Calibration *job, const Reporter *reporter, Error *error)
{
    ReadStatus status;
    while ((status = records_next(&job->records, error)) == READ_OK) {
        if (!add_row(job, error) && !records_tolerate(&job->records, error))
            return false;
        if (job->rows % 65536 == 0)
            report_progress(reporter, "rows read", (double)job->rows, 0);
    }
    if (status == READ_END && job->incomplete_rows > 0)
        report_warning(reporter, "%s: %" PRIu64 " of %" PRIu64 " rows have a missing input",
                       job->records.name, job->incomplete_rows, job->rows);
    return status == READ_END;
}

bool calibrate_add(Spec *spec, Input *input, const TextOptions *options, Error *error)
{
    Calibration job = {
        .spec = spec,
        .slots = allocate(spec->input_count, sizeof *job.slots, error),
        .values = allocate(spec->input_count, sizeof *job.values, error),
    };
    TextList wanted = {0};
    bool ok = job.slots && job.values && inputs_add_names(spec, &wanted, error) &&
              records_open(&job.records, input, options, &wanted, &spec->markers, error) &&
              bind_columns(&job, error) && add_rows(&job, options->reporter, error);
    records_close(&job.records);
    text_list_free(&wanted);
    free(job.slots);
    free(job.values);
    return ok;
}

bool calibrate_finish(const Spec *spec, const char *name, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++)
        if (spec->inputs[i].seen.count == 0)
            return FAIL(error,
                        "%s: column %s has no values; check its name, or leave it out of --inputs",
                        name, QUOTED(spec->inputs[i].column.name));
    return true;
}

#include "check/diagnose_text.h"

#include "flow/input_reader.h"

static bool feed_rows(InputReader *reader, InputStage *stage, Diagnosis *diagnosis,
                      uint64_t most_rows, const Reporter *reporter, Error *error)
{
    Records *records = &reader->records;
    if (!records->fields)
        return FAIL(error, "%s: is empty; give a text with data rows, or none", records->name);
    uint64_t rows = 0;
    ReadStatus status;
    while ((status = records_next(records, error)) == READ_OK) {
        if (input_reader_foreign(reader))
            continue;
        const double *scaled = NULL;
        if (input_reader_values(reader, true, error))
            scaled = input_stage_take(stage, stage->own, reader->values);
        else if (!records_tolerate(records, error))
            return false;
        if (scaled && (!diagnosis_add(diagnosis, scaled) || ++rows == most_rows))
            return true;
        report_progress(reporter, "rows", (double)rows, 0);
    }
    return status == READ_END;
}

bool diagnose_text(Diagnosis *diagnosis, const Spec *spec, Input *input, const TextOptions *options,
                   uint64_t most_rows, Error *error)
{
    InputReader reader = {0};
    InputStage stage;
    bool ok = input_stage_open(&stage, spec, 0, 0, error) &&
              input_reader_open(&reader, spec, input, options, NULL, error) &&
              feed_rows(&reader, &stage, diagnosis, most_rows, options->reporter, error);
    input_reader_close(&reader);
    input_stage_close(&stage);
    return ok;
}

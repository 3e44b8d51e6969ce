#include "check/diagnose_text.h"

#include <math.h>

#include "base/memory.h"
#include "flow/input_reader.h"

typedef struct {
    const Spec *spec;
    Records records;
    size_t *slots;
    double *held, *scaled; /* both scaled: the last row that was stepped, and the one at hand */
} Feed;

static bool read_row(Feed *feed, bool *complete, Error *error)
{
    const Spec *spec = feed->spec;
    const Records *records = &feed->records;
    if (inputs_foreign(spec, records->layout, records->fields, feed->slots))
        return true;
    bool all = true;
    for (size_t i = 0; i < spec->input_count; i++) {
        double value;
        if (!input_read(&spec->inputs[i], records->fields, feed->slots[i], &value, error))
            return false;
        if (isnan(value) && spec->missing == MISSING_FAIL)
            return FAIL_ROW(error,
                            "column %s: the value is missing, which this spec forbids; "
                            "fill it in, or use --keep-going",
                            QUOTED(spec->inputs[i].column.name));
        all &= !isnan(value) || spec->missing == MISSING_HOLD;
        feed->scaled[i] = isnan(value) ? feed->held[i] : input_scaled(&spec->inputs[i], value);
    }
    *complete = all;
    return true;
}

static bool feed_rows(Feed *feed, Diagnosis *diagnosis, uint64_t most_rows,
                      const Reporter *reporter, Error *error)
{
    const Spec *spec = feed->spec;
    Records *records = &feed->records;
    if (!records->fields)
        return FAIL(error, "%s: is empty; give a text with data rows, or none", records->name);
    if (!inputs_bind(spec, records->fields, feed->slots, error))
        return FAIL_AT(error, "%s: ", records->name);
    for (size_t i = 0; i < spec->input_count; i++)
        feed->held[i] = input_scaled(&spec->inputs[i], spec->inputs[i].seen.mean);

    uint64_t rows = 0;
    ReadStatus status;
    while ((status = records_next(records, error)) == READ_OK) {
        bool complete = false;
        if (!read_row(feed, &complete, error) && !records_tolerate(records, error))
            return false;
        if (!complete)
            continue;
        if (!diagnosis_add(diagnosis, feed->scaled) || ++rows == most_rows)
            return true;
        double *spare = feed->held;
        feed->held = feed->scaled;
        feed->scaled = spare;
        report_progress(reporter, "rows", (double)rows, 0);
    }
    return status == READ_END;
}

bool diagnose_text(Diagnosis *diagnosis, const Spec *spec, Input *input, const TextOptions *options,
                   uint64_t most_rows, Error *error)
{
    Feed feed = {
        .spec = spec,
        .slots = allocate(spec->input_count, sizeof *feed.slots, error),
        .held = allocate(spec->input_count, sizeof *feed.held, error),
        .scaled = allocate(spec->input_count, sizeof *feed.scaled, error),
    };
    TextList wanted = {0};
    bool ok = feed.slots && feed.held && feed.scaled && inputs_add_names(spec, &wanted, error) &&
              records_open(&feed.records, input, options, &wanted, &spec->markers, error) &&
              feed_rows(&feed, diagnosis, most_rows, options->reporter, error);
    records_close(&feed.records);
    text_list_free(&wanted);
    free(feed.slots);
    free(feed.held);
    free(feed.scaled);
    return ok;
}

#include "forecast/table_writer.h"

#include <math.h>

#include "record/key_reader.h"
#include "text/number.h"
#include "text/output_names.h"

static bool is_reserved(const char *name)
{
    return strcmp(name, TABLE_ORIGIN) == 0 || strcmp(name, TABLE_TIME) == 0 ||
           strcmp(name, TABLE_HORIZON) == 0;
}

static void add_name(Buffer *header, const char *prefix, const char *stem, const char *suffix)
{
    Buffer name = {0};
    buffer_printf(&name, "%s%s%s", prefix, stem, suffix);
    buffer_add_text(header, header->length > 0 ? "," : "");
    cell_add(header, buffer_span(&name), ',');
    header->failed |= name.failed;
    buffer_free(&name);
}

static bool add_target_names(TableWriter *writer, const char *name, bool with_truth, Error *error)
{
    if (is_reserved(name))
        return FAIL(error,
                    "the table has a column %s of its own; rename the target, and train again",
                    QUOTED(name));
    if (with_truth)
        add_name(&writer->header, "", name, "");
    add_name(&writer->header, "", name, SUFFIX_PREDICTION);
    if (writer->intervals) {
        add_name(&writer->header, "", name, SUFFIX_PREDICTION SUFFIX_LOW);
        add_name(&writer->header, "", name, SUFFIX_PREDICTION SUFFIX_HIGH);
    }
    return true;
}

static bool name_columns(TableWriter *writer, const TextList *keys, const char *const *spellings,
                         Error *error)
{
    const Goal *goal = writer->goal;
    writer->key_count = keys->count;
    for (size_t i = 0; i < keys->count; i++)
        add_name(&writer->header, is_reserved(keys->items[i]) ? "key_" : "", keys->items[i], "");
    add_name(&writer->header, "", TABLE_ORIGIN, "");
    add_name(&writer->header, "", TABLE_TIME, "");
    add_name(&writer->header, "", TABLE_HORIZON, "");
    writer->with_truth = allocate(goal->target_count, sizeof(bool), error);
    bool ok = writer->with_truth != NULL;
    for (size_t i = 0; ok && i < goal->target_count; i++) {
        writer->with_truth[i] = spellings[i] != NULL;
        ok = add_target_names(writer, spellings[i] ? spellings[i] : goal->targets[i].column.name,
                              writer->with_truth[i], error);
    }
    buffer_add_char(&writer->header, '\n');
    return ok && buffer_check(&writer->header, error);
}

bool table_writer_begin(TableWriter *writer, const char *key, const char *const *spellings,
                        Error *error)
{
    TextList keys = {0};
    bool ok = key_name_split(key, &keys, error) &&
              (writer->with_truth ? keys.count == writer->key_count ||
                                        FAIL(error, "one text has the key and another lacks it; "
                                                    "forecast from each by itself")
                                  : name_columns(writer, &keys, spellings, error));
    text_list_free(&keys);
    return ok;
}

static void add_number(Buffer *out, double value, unsigned digits)
{
    buffer_add_char(out, ',');
    if (isfinite(value))
        number_add_double(out, number_rounded(value, digits));
}

static void add_origin(const TableWriter *writer, Span key, const WaitingRow *origin, Buffer *out)
{
    if (writer->key_count == 1)
        cell_add(out, key, ',');
    else if (writer->key_count > 1)
        buffer_add_span(out, key); /* several are joined as CSV already */
    if (writer->key_count > 0)
        buffer_add_char(out, ',');
    timeline_add(out, writer->timeline, writer->style, origin->time);
    buffer_add_char(out, ',');
}

static void add_row(const TableWriter *writer, const WaitingRow *row, size_t rank,
                    const Forecast *forecast, Buffer *out)
{
    const Goal *goal = writer->goal;
    timeline_add(out, writer->timeline, writer->style, row->time);
    buffer_add_char(out, ',');
    number_add_integer(out, goal->horizons[rank]);
    for (size_t target = 0; target < goal->target_count; target++) {
        size_t output = target * goal->horizon_count + rank;
        if (writer->with_truth[target])
            add_number(out, row->cells[writer->spec->input_count + target], 0);
        add_number(out, forecast->predictions[output], writer->digits);
        if (writer->intervals) {
            add_number(out, forecast->low[output], writer->digits);
            add_number(out, forecast->high[output], writer->digits);
        }
    }
    buffer_add_char(out, '\n');
}

bool table_writer_add(TableWriter *writer, Span key, Backlog backlog, size_t reach,
                      const Forecast *forecast, Error *error)
{
    const Goal *goal = writer->goal;
    const WaitingRow *origin = backlog_at(backlog, 0);
    Buffer *out = &writer->output->buffer;
    if (goal->horizons[0] > reach)
        return true;
    if (writer->origins++ == 0) {
        writer->style = timeline_style(writer->timeline, origin->time, origin->form);
        buffer_add_span(out, buffer_span(&writer->header));
    }
    for (size_t rank = 0; rank < goal->horizon_count && goal->horizons[rank] <= reach; rank++) {
        add_origin(writer, key, origin, out);
        add_row(writer, backlog_at(backlog, goal->horizons[rank]), rank, forecast, out);
    }
    return output_spill(writer->output, error);
}

void table_writer_finish(TableWriter *writer)
{
    if (writer->origins == 0)
        buffer_add_span(&writer->output->buffer, buffer_span(&writer->header));
}

void table_writer_close(TableWriter *writer)
{
    buffer_free(&writer->header);
    free(writer->with_truth);
}

#include "resample/row_writer.h"

#include <math.h>

#include "text/line_protocol.h"
#include "text/number.h"
#include "text/times_write.h"

static TextFormat format_of(const RowWriter *writer)
{
    return output_format(writer->keys->fields->layout->format);
}

bool row_writer_follow(RowWriter *writer, KeyReader *keys, Error *error)
{
    writer->keys = keys;
    writer->measurement_slot = NO_SLOT;
    return format_of(writer) != FORMAT_LINE_PROTOCOL ||
           fields_want_named(keys->fields, span_of(POINT_MEASUREMENT), &writer->measurement_slot,
                             error);
}

bool row_writer_note_point(RowWriter *writer, Error *error)
{
    Span measurement = fields_text(writer->keys->fields, writer->measurement_slot);
    Buffer *kept = &writer->measurement;
    if (span_equal(measurement, buffer_span(kept)))
        return true;
    bool usable = kept->length == 0 && measurement.length <= MAX_NAME_BYTES;
    kept->length = 0;
    buffer_add_span(kept, usable ? measurement : span_of("esn"));
    return buffer_check(kept, error);
}

void row_writer_begin(RowWriter *writer)
{
    ValueColumns *columns = writer->columns;
    Buffer *out = &writer->output->buffer;
    value_columns_choose(columns, writer->header_is_out);
    if (writer->header_is_out || format_of(writer) != FORMAT_DELIMITED)
        return;
    buffer_add_text(out, TIME_NAME);
    if (writer->keys->count > 0) {
        buffer_add_char(out, ',');
        key_name_add_typed(out, writer->keys->name.name);
    }
    for (size_t i = 0; i < columns->written_count; i++) {
        buffer_add_char(out, ',');
        names_add_quoted(out, columns->written[i]->name);
    }
    buffer_add_char(out, '\n');
    writer->header_is_out = true;
}

static void add_csv_row(const RowWriter *writer, Span key, const double *cells, Buffer *out)
{
    const ValueColumns *columns = writer->columns;
    if (writer->keys->count > 0)
        buffer_add_char(out, ',');
    if (writer->keys->count == 1)
        cell_add(out, key, ',');
    else
        buffer_add_span(out, key); /* several are joined as CSV already */
    for (size_t i = 0; i < columns->written_count; i++) {
        buffer_add_char(out, ',');
        double cell = cells[columns->written[i] - columns->items];
        if (isfinite(cell))
            number_add_double(out, cell);
    }
    buffer_add_char(out, '\n');
}

/* Each comes after a comma. */
static void add_fields(const RowWriter *writer, const double *cells, Buffer *out)
{
    const Fields *fields = writer->keys->fields;
    const ValueColumns *columns = writer->columns;
    for (size_t i = 0; i < columns->written_count; i++) {
        double cell = cells[columns->written[i] - columns->items];
        const char *empty = isfinite(cell) ? "" : fields->syntax->no_value;
        if (!empty)
            continue;
        fields->syntax->add_label(fields->layout, span_of(columns->written[i]->name), out);
        if (*empty)
            buffer_add_text(out, empty);
        else
            number_add_double(out, cell);
    }
}

/* The time goes first, so the brace that opens the keys becomes a comma. */
static void add_json_rest(const RowWriter *writer, MadeCells keys, const double *cells, Buffer *out)
{
    size_t brace = out->length;
    if (made_record_begin(writer->keys->fields, keys, out))
        out->length = brace;
    else if (!out->failed)
        out->data[brace] = ',';
    add_fields(writer, cells, out);
    made_record_end(writer->keys->fields, keys, out);
}

static void add_point(const RowWriter *writer, MadeCells keys, int64_t start, const double *cells,
                      Buffer *out)
{
    size_t line = out->length;
    bool first = made_record_begin(writer->keys->fields, keys, out);
    size_t comma = out->length;
    add_fields(writer, cells, out);
    if (out->length == comma || out->failed) {
        out->length = line; /* there is no point without a field */
        return;
    }
    if (first)
        memmove(out->data + comma, out->data + comma + 1, --out->length - comma);
    buffer_add_text(out, start < 0 ? " -" : " ");
    number_add_integer(out, (uint64_t)(start < 0 ? -start : start));
    buffer_add_text(out, start ? "000\n" : "\n");
}

bool row_writer_write(RowWriter *writer, Span key, int64_t start, bool absolute,
                      const double *cells, Error *error)
{
    Buffer *out = &writer->output->buffer;
    TextFormat format = format_of(writer);
    MadeCell measurement = {writer->measurement_slot, buffer_span(&writer->measurement), true};
    MadeCells keys = {&measurement, format == FORMAT_LINE_PROTOCOL};
    if (format != FORMAT_DELIMITED && !key_reader_cells(writer->keys, key, keys, &keys, error))
        return false;
    row_writer_begin(writer);
    writer->wrote_rows = true;
    if (format == FORMAT_LINE_PROTOCOL) {
        add_point(writer, keys, start, cells, out);
    } else if (format == FORMAT_JSON_LINES) {
        buffer_add_text(out, "{\"" TIME_NAME "\":\"");
        (absolute ? time_add_utc : time_add_plain)(out, start);
        buffer_add_char(out, '"');
        add_json_rest(writer, keys, cells, out);
    } else {
        (absolute ? time_add_utc : time_add_plain)(out, start);
        add_csv_row(writer, key, cells, out);
    }
    return output_spill(writer->output, error);
}

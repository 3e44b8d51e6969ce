#include "flow/answer_writer.h"

#include <math.h>

#include "base/memory.h"
#include "text/number.h"
#include "text/output_names.h"
#include "text/times_write.h"

static bool add_name(AnswerWriter *writer, Span stem, const char *suffix, Error *error)
{
    Buffer name = {0};
    buffer_add_span(&name, stem);
    buffer_add_text(&name, suffix);
    bool ok =
        buffer_check(&name, error) && text_list_add(&writer->names, buffer_span(&name), error);
    buffer_free(&name);
    return ok;
}

static bool add_output_names(AnswerWriter *writer, const Goal *goal, const char *target,
                             uint32_t horizon, Error *error)
{
    Buffer name = {0};
    prediction_name_add(&name, target, horizon);
    Span stem = buffer_span(&name);
    bool ok = buffer_check(&name, error) && add_name(writer, stem, "", error) &&
              (!goal->classify || add_name(writer, stem, SUFFIX_CONFIDENCE, error)) &&
              (!writer->columns.intervals || (add_name(writer, stem, SUFFIX_LOW, error) &&
                                              add_name(writer, stem, SUFFIX_HIGH, error)));
    buffer_free(&name);
    return ok;
}

/* The text's own spelling where it has the column, so that esn-score can pair the two. */
static const char *target_name(const Fields *fields, const Goal *goal, const size_t *slots,
                               size_t target)
{
    return slots[target] == NO_SLOT ? goal->targets[target].column.name
                                    : fields_name(fields, slots[target]);
}

/* fill_values follows this order. */
static bool name_columns(AnswerWriter *writer, const Goal *goal, const size_t *slots, Error *error)
{
    const Fields *fields = writer->segment->fields;
    bool ok = true;
    for (size_t i = 0; ok && i < goal_output_count(goal); i++)
        ok = add_output_names(writer, goal,
                              target_name(fields, goal, slots, i / goal->horizon_count),
                              goal->horizons[i % goal->horizon_count], error);
    for (size_t i = 0; ok && writer->columns.alarms && i < goal->target_count; i++) {
        Span stem = span_of(target_name(fields, goal, slots, i));
        ok = add_name(writer, stem, SUFFIX_ANOMALY, error) &&
             add_name(writer, stem, SUFFIX_ALARM, error);
    }
    return ok &&
           (!writer->columns.range ||
            text_list_add(&writer->names, span_of("esn_out_of_range"), error)) &&
           (!writer->columns.age || text_list_add(&writer->names, span_of("esn_age"), error)) &&
           (writer->values = allocate(writer->names.count, sizeof(Value), error));
}

bool answer_writer_begin(AnswerWriter *writer, const Segment *segment, const Goal *goal,
                         const size_t *target_slots, Error *error)
{
    bool first = !writer->echo;
    if (!first)
        echo_close(writer->echo);
    writer->echo = NULL;
    writer->segment = segment;
    bool ok = (first ? layout_copy(&writer->first_layout, segment->layout, error) &&
                           name_columns(writer, goal, target_slots, error)
                     : layout_continues(&writer->first_layout, segment->layout, error)) &&
              (writer->echo = echo_open(segment->fields, &writer->names, error));
    if (ok && first)
        echo_header(writer->echo, &writer->output->buffer);
    return ok;
}

static Value number(bool shown, double value)
{
    return (Value){shown && isfinite(value) ? VALUE_NUMBER : VALUE_NONE, .number = value};
}

static inline Value predicted(const AnswerWriter *writer, bool shown, double value)
{
    return number(shown, writer->digits > 0 && isfinite(value)
                             ? number_rounded(value, writer->digits)
                             : value);
}

static Value integer(bool shown, uint64_t value)
{
    return (Value){shown ? VALUE_INTEGER : VALUE_NONE, .integer = value};
}

static void fill_values(const AnswerWriter *writer, const Readout *readout, const Row *row,
                        const Answer *answer)
{
    const Forecast *forecast = answer->forecast;
    const Goal *goal = &readout->goal;
    bool shown = answer->shown;
    Value *next = writer->values;
    if (goal->classify) {
        *next++ = shown
                      ? (Value){VALUE_TEXT, .text = span_of(readout->labels.items[forecast->label])}
                      : (Value){0};
        *next++ = predicted(writer, shown, forecast->confidence);
    }
    for (size_t i = 0; !goal->classify && i < readout->output_count; i++) {
        shown = answer->shown && goal->horizons[i % goal->horizon_count] <= answer->reach;
        *next++ = predicted(writer, shown, forecast->predictions[i]);
        if (writer->columns.intervals) {
            *next++ = predicted(writer, shown, forecast->low[i]);
            *next++ = predicted(writer, shown, forecast->high[i]);
        }
    }
    for (size_t i = 0; writer->columns.alarms && i < goal->target_count; i++) {
        bool scored = isfinite(forecast->anomaly[i]);
        *next++ = number(scored, forecast->anomaly[i]);
        *next++ = integer(scored, forecast->alarm[i]);
    }
    if (writer->columns.range)
        *next++ = integer(!isnan(answer->out_of_range), answer->out_of_range > 0);
    if (writer->columns.age)
        *next = integer(true, row->age);
}

SELDOM static bool add_generated(AnswerWriter *writer, const Row *row, Error *error)
{
    const Segment *segment = writer->segment;
    const TimeReader *time = segment->time;
    Buffer date = {0}, clock = {0};
    size_t count = 0;
    if (fabs(row->time) * MICROS_PER_SECOND < (double)MOST_MICROS) {
        /* With no row to go by, as after --state and a bare header. */
        Stamp usual = {.form = segment->layout->format == FORMAT_LINE_PROTOCOL ? STAMP_EPOCH
                                                                               : STAMP_UTC,
                       .unit = EPOCH_NS};
        int64_t micros = llround(row->time * MICROS_PER_SECOND);
        const Stamp *like = segment->stamp->form == STAMP_MISSING ? &usual : segment->stamp;
        time_add_like(&date, time->time, like, micros, TIME_CELL_FIRST);
        count = time->clock_slot == NO_SLOT ? 1 : 2;
        if (count == 2)
            time_add_like(&clock, time->time, like, micros, TIME_CELL_CLOCK);
    }
    const MadeCell stamp[] = {{time->slot, .text = buffer_span(&date)},
                              {time->clock_slot, .text = buffer_span(&clock)}};
    MadeCells cells;
    bool ok = buffer_check(&date, error) && buffer_check(&clock, error) &&
              key_reader_cells(segment->keys, row->key, (MadeCells){stamp, count}, &cells, error);
    if (ok)
        echo_generated(writer->echo, cells, writer->values, &writer->output->buffer);
    buffer_free(&date);
    buffer_free(&clock);
    return ok;
}

SELDOM static bool pass_through(AnswerWriter *writer, const Row *row, Error *error)
{
    buffer_add_span(&writer->output->buffer, row->record);
    buffer_add_char(&writer->output->buffer, '\n');
    return output_spill(writer->output, error);
}

bool answer_writer_add(AnswerWriter *writer, const Readout *readout, const Row *row,
                       const Answer *answer, Error *error)
{
    Buffer *out = &writer->output->buffer;
    if (row->role == ROW_FOREIGN)
        return pass_through(writer, row, error);
    if (row->role == ROW_PASSED)
        memset(writer->values, 0, writer->names.count * sizeof *writer->values);
    else
        fill_values(writer, readout, row, answer);
    if (row->generated && !add_generated(writer, row, error))
        return false;
    if (row->line > 0 && !echo_record(writer->echo, writer->values, out, error))
        return segment_tolerate(writer->segment, row, error) && pass_through(writer, row, error);
    return output_spill(writer->output, error);
}

bool answer_writer_is_bare(const AnswerWriter *writer)
{
    AnswerColumns columns = writer->columns;
    return !columns.intervals && !columns.alarms && !columns.range && !columns.age;
}

bool answer_writer_add_run(AnswerWriter *writer, const RowRun *run, const double *predictions,
                           Error *error)
{
    size_t outputs = writer->names.count;
    for (size_t i = 0; i < run->count; i++) {
        echo_numbers(writer->echo, run->records[i], predictions + i * outputs, writer->digits,
                     &writer->output->buffer);
        if (!output_spill(writer->output, error))
            return false;
    }
    return true;
}

void answer_writer_close(AnswerWriter *writer)
{
    if (writer->echo)
        echo_close(writer->echo);
    layout_free(&writer->first_layout);
    text_list_free(&writer->names);
    free(writer->values);
}

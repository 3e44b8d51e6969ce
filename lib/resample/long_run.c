#include "resample/long_run.h"

#include <math.h>

#include "text/scan.h"

static inline __attribute__((always_inline)) bool pass(Span *rest, Span text)
{
    if (rest->length <= text.length || !span_equal_quickly((Span){rest->text, text.length}, text))
        return false;
    *rest = span_after(*rest, text.length);
    return true;
}

static inline bool pass_line_end(Span *rest)
{
    bool returned = span_skip(rest, "\r");
    return span_skip(rest, "\n") || returned;
}

size_t long_run_take(Records *records, size_t name_slot, size_t value_slot, ValueColumns *columns,
                     GridSample *samples, size_t room)
{
    const Fields *fields = records->fields;
    char separator = fields->layout->separator;
    if (!fields_are_separated(fields) || name_slot >= value_slot ||
        value_slot >= fields->cell_count)
        return 0;
    Span name_cell = fields->cells[name_slot], value_cell = fields->cells[value_slot];
    Span before = span_between(fields->record.text, name_cell.text);
    Span between = span_between(span_end(name_cell), value_cell.text);
    Span after = span_between(span_end(value_cell), span_end(fields->record));
    Span upcoming = reader_upcoming(records->reader), untaken = upcoming;
    ValueColumn *column = columns->expected;
    size_t count = 0;
    for (; count < room && column && column->unit.state == UNIT_NONE; count++) {
        Span rest = untaken;
        if (!pass_line_end(&rest) || !pass(&rest, before) ||
            !pass(&rest, (Span){column->name, column->name_length}) || !pass(&rest, between))
            break;
        Span text = span_between(rest.text, find_either(rest.text, span_end(rest), '\n',
                                                        (char)(after.length ? separator : '\r')));
        rest = span_after(rest, text.length);
        double value;
        if (!pass(&rest, after) || (*rest.text != '\n' && *rest.text != '\r') ||
            !fields_plain_number(fields, text, &value) || isnan(value))
            break;
        samples[count] = (GridSample){
            .value = value, .column = (uint16_t)(column - columns->items), .leads = true};
        column->numbers++;
        columns->latest = column;
        column = column->successor;
        untaken = rest;
    }
    columns->expected = column;
    if (count > 0)
        reader_pass(records->reader, upcoming.length - untaken.length, count);
    return count;
}

/* For times.bats: prints each record's stamp, and its time as the writer puts it, between tabs. */
#include <inttypes.h>
#include <math.h>

#include "cli/text_options.h"
#include "cli/time_options.h"
#include "record/time_reader.h"
#include "text/times_write.h"

static const About about = {.name = "time_echo", .usage = "--time COLS [FILE]", .most_operands = 1};

static void add_stamp(Buffer *out, const TimeColumn *time, const Stamp *stamp)
{
    if (stamp->form != STAMP_MISSING) {
        buffer_printf(out, "%" PRId64 "\t%" PRId64 "\t%d\t%.17g\t", stamp->micros, stamp->other,
                      stamp->offset, stamp->seconds);
        time_add_utc(out, stamp->micros);
        for (TimeCell cell = 0; cell <= (time->clock.name != NULL); cell++) {
            buffer_add_char(out, '\t');
            time_add_like(out, time, stamp, stamp->micros, cell);
        }
    }
    buffer_add_char(out, '\n');
}

static bool echo(Records *records, const TimeColumn *time, Buffer *out, Error *error)
{
    TimeReader reader;
    Stamp stamp = {.seconds = NAN};
    if (!time_reader_open(&reader, time, records, error))
        return false;
    ReadStatus status;
    while ((status = records_next(records, error)) == READ_OK) {
        if (!time_reader_read(&reader, stamp.seconds, &stamp, error) &&
            !records_tolerate(records, error))
            return false;
        add_stamp(out, time, &stamp);
    }
    return status == READ_END;
}

int main(int argc, char **argv)
{
    Tool tool;
    TimeColumn time = {0};
    TextOptions text = {0};
    tool_init(&tool, &about);
    time_options_add(&tool, &time);
    text_options_add(&tool, &text);
    tool_parse(&tool, argc, argv);
    Error *error = &tool.error;
    Input input = {0};
    Records records = {0};
    TextList wanted = {0};
    bool ok = tool_open_output(&tool, OUTPUT_TEXT) && time_column_hints(&time, &wanted, error) &&
              input_open(&input, tool_operand(&tool, 0), error) &&
              records_open(&records, &input, &text, &wanted, NULL, error) &&
              echo(&records, &time, &tool.output.buffer, error);
    records_close(&records);
    input_close(&input);
    text_list_free(&wanted);
    time_column_free(&time);
    return tool_finish(&tool, ok);
}

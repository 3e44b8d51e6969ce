#include "record/records.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ReadStatus read_record(Records *records, Error *error)
{
    ReadStatus status;
    do
        status = reader_next(records->reader, &records->record, error);
    while (status == READ_FAILED && faults_tolerate(&records->faults, error));
    return status;
}

bool column_add_hint(const Column *column, TextList *wanted, Error *error)
{
    char number[16];
    (void)snprintf(number, sizeof number, "%u", column->position);
    const char *typed = column->lookup == COLUMN_BY_POSITION ? number : column->name;
    return !column->name || text_list_add(wanted, span_of(typed), error);
}

static void warn_of_record(void *context, const char *text)
{
    records_warn(context, "%s", text);
}

static bool open_fields(Records *records, Error *error)
{
    records->fields = fields_open(records->layout, records->options.markers, error);
    if (!records->fields)
        return false;
    records->fields->warn = warn_of_record;
    records->fields->warn_context = records;
    return true;
}

bool records_open(Records *records, Input *input, const TextOptions *options,
                  const TextList *wanted, const TextList *markers, Error *error)
{
    *records =
        (Records){.name = input->name, .faults = {options->keep_going, options->reporter, 0}};
    ReaderOptions reading = options->reader;
    reading.markers = markers;
    reading.expected = options->memory ? options->memory->layout.format : reading.expected;
    records->input = input;
    records->origin =
        input->may_block ? -1 : lseek(input->fd, 0, SEEK_CUR) - (off_t)input_unread(input).length;
    records->options = reading;
    if (wanted && !text_list_add_all(&records->wanted, wanted, error))
        return false;
    reading.reporter = options->reporter;
    records->reader = reader_open(input, &reading, wanted, error);
    if (!records->reader)
        return false;
    records->first = read_record(records, error);
    if (records->first == READ_FAILED)
        return false;
    records->layout = reader_layout(records->reader);
    records->resumed = records->layout && reader_memory_suits(options->memory, records->layout);
    if (records->resumed) {
        if (!reader_memory_layout(options->memory, records->layout, &reading, &records->wanted,
                                  &records->resumed_layout, error))
            return false;
        records->layout = &records->resumed_layout;
    }
    return !records->layout || open_fields(records, error);
}

bool records_open_fed(Records *records, const char *name, const Layout *layout,
                      const TextOptions *options, const TextList *markers, Error *error)
{
    *records = (Records){name, layout, .faults = {options->keep_going, options->reporter, 0},
                         .origin = -1, .options.markers = markers};
    return open_fields(records, error);
}

void records_close(Records *records)
{
    faults_report(&records->faults, records->name);
    if (records->fields)
        fields_close(records->fields);
    if (records->reader)
        reader_close(records->reader);
    text_list_free(&records->wanted);
    layout_free(&records->resumed_layout);
    *records = (Records){0};
}

bool records_want(Records *records, const Column *column, ColumnNeed need, size_t *slot,
                  Error *error)
{
    if (!records->fields)
        return FAIL(error, "%s: is empty; give a text with data rows", records->name);
    return fields_want(records->fields, column, need, slot, error) ||
           FAIL_AT(error, "%s: ", records->name);
}

ReadStatus records_next(Records *records, Error *error)
{
    for (;;) {
        ReadStatus status = records->started ? read_record(records, error) : records->first;
        records->started = true;
        if (status != READ_OK || fields_split(records->fields, records->record.text, error))
            return status;
        if (!records_tolerate(records, error))
            return READ_FAILED;
    }
}

static bool seek(const Input *input, off_t place, Error *error)
{
    return lseek(input->fd, place, SEEK_SET) == place ||
           FAIL(error, "cannot read ahead: %s; pipe the text in", strerror(errno));
}

bool records_preview(const Records *records, bool (*see)(void *context, Fields *fields),
                     void *context, Error *error)
{
    const Input *input = records->input;
    if (records->origin < 0)
        return true;
    off_t place = lseek(input->fd, 0, SEEK_CUR);
    if (!seek(input, records->origin, error))
        return false;
    /* What is wrong with the text is told when its turn comes. */
    Error ignored;
    Input again = {.name = input->name, .fd = input->fd, .read_size = input->read_size};
    TextOptions quiet = {records->options, .keep_going = true};
    Records ahead;
    bool more = records_open(&ahead, &again, &quiet, &records->wanted, records->options.markers,
                             &ignored) &&
                ahead.fields && see(context, ahead.fields);
    while (more)
        more = records_next(&ahead, &ignored) == READ_OK && see(context, ahead.fields);
    records_close(&ahead);
    free(again.data);
    return seek(input, place, error);
}

bool records_tolerate(Records *records, Error *error)
{
    return faults_tolerate_at(&records->faults, records->name, records->record.line, error);
}

void records_warn(const Records *records, const char *format, ...)
{
    Error message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    report_warning(records->faults.reporter, "%s:%" PRIu64 ": %s", records->name,
                   records->record.line, message.text);
}

#include "flow/records.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static ReadStatus read_record(Records *records, Error *error)
{
    ReadStatus status;
    do
        status = reader_next(records->reader, &records->record, error);
    while (status == READ_FAILED && faults_tolerate(&records->faults, error));
    return status;
}

bool records_open(Records *records, Input *input, const TextOptions *options,
                  const TextList *wanted, const TextList *markers, Error *error)
{
    *records =
        (Records){.name = input->name, .faults = {options->keep_going, options->reporter, 0}};
    ReaderOptions reading = options->reader;
    reading.markers = markers;
    records->reader = reader_open(input, &reading, wanted, error);
    if (!records->reader)
        return false;
    records->first = read_record(records, error);
    if (records->first == READ_FAILED)
        return false;
    records->layout = reader_layout(records->reader);
    if (records->layout)
        records->fields = fields_open(records->layout, markers, error);
    return !records->layout || records->fields;
}

void records_close(Records *records)
{
    faults_report(&records->faults, records->name);
    if (records->fields)
        fields_close(records->fields);
    if (records->reader)
        reader_close(records->reader);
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

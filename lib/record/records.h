/* The well-formed records of one text, split into fields. Every tool reads text through this. */
#ifndef ESN_RECORD_RECORDS_H
#define ESN_RECORD_RECORDS_H

#include "detect/reader.h"
#include "detect/reader_memory.h"
#include "record/faults.h"
#include "text/fields.h"

typedef struct {
    ReaderOptions reader;
    bool keep_going;
    const Reporter *reporter;
    const ReaderMemory *memory; /* of a text that this one may go on from, or NULL */
} TextOptions;

typedef struct {
    const char *name;
    const Layout *layout; /* NULL, like `fields`, when the text is empty */
    Fields *fields;
    Record record; /* the current one */
    Faults faults;
    Reader *reader;
    ReadStatus first; /* of the record that was read to learn the layout */
    bool started;
    bool resumed; /* it does go on from that text, and `layout` is the next */
    Layout resumed_layout;

    /* To read the text again. */
    const Input *input;
    int64_t origin; /* in its file, or negative for a pipe */
    ReaderOptions options;
    TextList wanted;
} Records;

/* Adds a column to `wanted` as the user typed it, so that every tool finds the same header. */
bool column_add_hint(const Column *column, TextList *wanted, Error *error);

/* Reads as far as the first record, to learn the layout. Close it even if this fails. */
bool records_open(Records *records, Input *input, const TextOptions *options,
                  const TextList *wanted, const TextList *markers, Error *error);
/* For records that the caller has read, and puts in `record` one by one. */
bool records_open_fed(Records *records, const char *name, const Layout *layout,
                      const TextOptions *options, const TextList *markers, Error *error);
/* Reports the count of malformed rows. */
void records_close(Records *records);

/* fields_want, with the file named in the error. Ask before the first records_next. */
bool records_want(Records *records, const Column *column, ColumnNeed need, size_t *slot,
                  Error *error);

ReadStatus records_next(Records *records, Error *error);

/*
 * Shows `see` a regular file's well-formed records from the first, for as long as it returns true,
 * after one call without a record, to want columns. The current record stays. A pipe shows none.
 */
bool records_preview(const Records *records, bool (*see)(void *context, Fields *fields),
                     void *context, Error *error);

/* A warning that names the place of the current record. */
void records_warn(const Records *records, const char *format, ...) PRINTF_LIKE(2);
/* For an error about a cell of the current record: names the place, and says if we can go on. */
bool records_tolerate(Records *records, Error *error);

#endif

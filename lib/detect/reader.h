/* Finds the layout and the records of a text, without waiting for more than the row at hand. */
#ifndef ESN_DETECT_READER_H
#define ESN_DETECT_READER_H

#include "base/input.h"
#include "text/layout.h"

/* What the user said about the text. {0} detects everything. */
typedef struct {
    const char *format;      /* --format */
    const char *separator;   /* --separator */
    const char *decimal;     /* --decimal */
    const char *header;      /* --header: its line number, or "none" */
    const TextList *markers; /* --na, or NULL: tells a first row of markers from a row of units */
} ReaderOptions;

/* Refuses a bad option as a usage error, before any input is read. */
bool reader_options_check(const ReaderOptions *options, Error *error);

typedef struct {
    Span text;     /* UTF-8, without the line end; valid until the next read */
    uint64_t line; /* where it starts, from 1 */
} Record;

typedef struct Reader Reader;

/*
 * `wanted` are the columns that the caller will look for, as a hint about which line is the header:
 * names, or the numbers of those that go by position. It and the markers are copied.
 */
Reader *reader_open(Input *input, const ReaderOptions *options, const TextList *wanted,
                    Error *error);
void reader_close(Reader *reader);

/*
 * The next data record. Errors name the file and the line. After an ERROR_ROW, which may come
 * before the first record too, the bad row is behind us and reading can go on.
 */
ReadStatus reader_next(Reader *reader, Record *record, Error *error);

/* Known once a record has been read, or at the end of a text that has only a header. Else NULL. */
const Layout *reader_layout(const Reader *reader);

#endif

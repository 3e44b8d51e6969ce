/*
 * Finds the layout and the records of a text, without waiting for more than the row at hand.
 * Detection takes no more special cases: a new oddity gets an option or a clear message.
 */
#ifndef ESN_DETECT_READER_H
#define ESN_DETECT_READER_H

#include "base/input.h"
#include "detect/hints.h"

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

/*
 * For a caller that can tell good rows by itself: as lines_upcoming and lines_pass, with no bytes
 * while the reader is holding a line back.
 */
Span reader_upcoming(const Reader *reader);
void reader_pass(Reader *reader, size_t bytes, uint64_t lines);
/* Gives up to `room` of the records in those bytes, while they are plain lines beyond all doubt. */
size_t reader_peek(const Reader *reader, Span *records, size_t room);
/* The lines that are behind it. */
uint64_t reader_line_count(const Reader *reader);

/* Known once a record has been read, or at the end of a text that has only a header. Else NULL. */
const Layout *reader_layout(const Reader *reader);
/* From 1, or 0 if the layout has no header. */
uint64_t reader_header_line(const Reader *reader);

#endif

/* Cuts bytes into lines of UTF-8, whatever their encoding and line ends. */
#ifndef ESN_TEXT_LINES_H
#define ESN_TEXT_LINES_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/input.h"
#include "text/chunk.h"
#include "text/scan.h"

enum { MOST_LINES_IN_RECORD = 256 };

typedef struct {
    Span text;       /* without the line end; valid until the next call */
    Span added;      /* after lines_extend, the last line's own bytes */
    uint64_t number; /* from 1 */
    bool quotes;     /* it has a double quote */
    bool unusual;    /* it has a control byte, or one outside ASCII */
    bool unfinished; /* the input ended before its line end */
} Line;

typedef enum { ENCODING_UNKNOWN, ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

typedef struct {
    Input *input;
    Input *source; /* `input`, or `decoded` */
    Input decoded; /* a view of `decoded_bytes` */
    Buffer decoded_bytes;
    Buffer repaired;
    Encoding encoding;
    size_t longest;
    size_t held;       /* the source's bytes that have been handed out, with their line ends */
    size_t first_held; /* the first line's share of them */
    uint64_t count;
    bool after_return; /* a line feed that comes next belongs to the line before */
    bool skipping;     /* inside a line that was too long */
} Lines;

void lines_open(Lines *lines, Input *input, size_t longest);
/* Leaves the input just after the last line handed out. */
bool lines_release_whole(Lines *lines, Error *error);
void lines_close(Lines *lines);

/* A line that is too long or holds a NUL is an ERROR_ROW. Errors name the file and the line. */
ReadStatus lines_next(Lines *lines, Line *line, Error *error);
/* Adds the next line to `line`, with the line end between them. */
ReadStatus lines_extend(Lines *lines, Line *line, Error *error);
/* Gives back what lines_extend added. */
bool lines_retreat(Lines *lines, Line *line, Error *error);

/* Is this a live feed that sends nothing more for a while? A record's lines come together. */
bool lines_have_paused(const Lines *lines);

/* What has been read in beyond the last line, from that line's end on. Empty for UTF-16. */
Span lines_upcoming(const Lines *lines);
/* Moves on by so many of those bytes, to the end of a line that is `count` lines later. */
void lines_pass(Lines *lines, size_t bytes, uint64_t count);

/* The line after the line end that starts `upcoming`, if it is whole, of ASCII and without
 * quotes. Else an empty one. */
static inline Span lines_first_plain(const Lines *lines, Span upcoming)
{
    if (upcoming.length == 0)
        return upcoming;
    const char *start = upcoming.text + 1 + span_starts(upcoming, "\r\n");
    for (const char *at = start; at < span_end(upcoming); at += CHUNK_BYTES) {
        Chunk chunk = chunk_load(at);
        unsigned stops = chunk_bits(((chunk < ' ') & (chunk != '\t')) | (chunk == '"'));
        if (!stops)
            continue;
        at += __builtin_ctz(stops);
        Span line = span_between(start, at);
        bool whole = at < span_end(upcoming) && (*at == '\n' || *at == '\r');
        return whole && line.length <= lines->longest ? line : span_of("");
    }
    return span_of("");
}

/* Puts the file and the line in front of the reason. */
ReadStatus lines_blame(const Lines *lines, uint64_t number, Error *error);

#endif

#include "text/lines.h"

#include <inttypes.h>
#include <poll.h>

#include "text/unicode.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DOS_END_OF_FILE "\x1a"

enum { PAUSE_MILLISECONDS = 500 };

void lines_open(Lines *lines, Input *input, size_t longest)
{
    *lines = (Lines){.input = input, .source = input, .longest = longest};
}

static void lines_release(Lines *lines)
{
    lines->source->start += lines->held;
    lines->held = 0;
}

void lines_close(Lines *lines)
{
    buffer_free(&lines->decoded_bytes);
    buffer_free(&lines->repaired);
}

ReadStatus lines_blame(const Lines *lines, uint64_t number, Error *error)
{
    error_prefix(error, "%s:%" PRIu64 ": ", lines->input->name, number);
    return READ_FAILED;
}

/* Without a byte-order mark, UTF-16 shows as a NUL in every other byte. */
static Encoding encoding_of(Span start)
{
    if (span_starts(start, "\xff\xfe"))
        return ENCODING_UTF16_LE;
    if (span_starts(start, "\xfe\xff"))
        return ENCODING_UTF16_BE;
    const char *at = start.text;
    if (start.length < 4 || !at[0] == !at[1] || !at[0] != !at[2] || !at[1] != !at[3])
        return ENCODING_BYTES;
    return at[0] ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
}

static bool find_encoding(Lines *lines, Error *error)
{
    Input *input = lines->input;
    if (input_need(input, 2, error) == READ_FAILED)
        return false;
    Span start = input_unread(input);
    bool telling =
        start.length >= 2 && (!start.text[0] || !start.text[1] || span_starts(start, "PK"));
    if (telling && input_need(input, 4, error) == READ_FAILED)
        return false;
    start = input_unread(input);
    if (span_starts(start, "\x1f\x8b"))
        return FAIL(error, "%s: is compressed; pipe it through zcat", input->name);
    if (span_starts(start, "PK\x03\x04") || span_starts(start, "\xd0\xcf"))
        return FAIL(error, "%s: is a workbook or an archive; save or unpack it as CSV",
                    input->name);
    lines->encoding = encoding_of(start);
    if (lines->encoding != ENCODING_BYTES)
        lines->source = &lines->decoded;
    return true;
}

static uint32_t unit_at(const Lines *lines, size_t offset)
{
    const unsigned char *at = (const unsigned char *)lines->input->data + offset;
    bool big = lines->encoding == ENCODING_UTF16_BE;
    return (uint32_t)at[!big] << 8 | at[big];
}

/* Stops short of half a unit or half a pair, unless no more will come. */
static void decode_unread(Lines *lines)
{
    Input *input = lines->input;
    while (input->end - input->start >= 2) {
        uint32_t unit = unit_at(lines, input->start);
        bool has_next = input->end - input->start >= 4;
        if (!has_next && !input->ended && utf16_pair(unit, 0xdc00))
            return;
        uint32_t pair = has_next ? utf16_pair(unit, unit_at(lines, input->start + 2)) : 0;
        utf8_add(&lines->decoded_bytes, pair ? pair : unit);
        input->start += pair ? 4 : 2;
    }
}

static ReadStatus decode_more(Lines *lines, Error *error)
{
    Buffer *bytes = &lines->decoded_bytes;
    Span unread = input_unread(&lines->decoded);
    if (lines->decoded.start > 0)
        memmove(bytes->data, unread.text, unread.length);
    bytes->length = unread.length;
    ReadStatus status = READ_OK;
    decode_unread(lines);
    while (bytes->length == unread.length && status == READ_OK) {
        status = input_more(lines->input, error);
        decode_unread(lines);
    }
    char *slack = buffer_room(bytes, INPUT_SLACK);
    if (slack)
        memset(slack, 0, INPUT_SLACK);
    lines->decoded = (Input){.data = bytes->data, .end = bytes->length};
    if (status == READ_FAILED || !buffer_check(bytes, error))
        return READ_FAILED;
    return bytes->length > unread.length ? READ_OK : READ_END;
}

static ReadStatus read_more(Lines *lines, Error *error)
{
    return lines->source == lines->input ? input_more(lines->input, error)
                                         : decode_more(lines, error);
}

/* The offset of the first line end from `at` on, or the length of `unread`. */
static inline size_t find_line_end(Span unread, size_t at, Line *line)
{
    while (at < unread.length) {
        Chunk chunk = chunk_load(unread.text + at);
        unsigned ends = chunk_bits((chunk == '\n') | (chunk == '\r'));
        if (unread.length - at < CHUNK_BYTES)
            ends |= 1U << (unread.length - at);
        unsigned before = (ends - 1) & ~ends;
        line->quotes |= (chunk_bits(chunk == '"') & before) != 0;
        line->unusual |= (chunk_bits((chunk < ' ') & (chunk != '\t')) & before) != 0;
        if (ends)
            return at + (size_t)__builtin_ctz(ends);
        at += CHUNK_BYTES;
    }
    return unread.length;
}

static ReadStatus refuse_length(const Lines *lines, const Line *line, Error *error)
{
    error_set(error, ERROR_ROW,
              "the record is longer than %zu bytes; check its line ends and quotes",
              lines->longest);
    return lines_blame(lines, line->number, error);
}

static ReadStatus clean(Lines *lines, Line *line, Error *error)
{
    if (memchr(line->text.text, '\0', line->text.length)) {
        error_set(error, ERROR_ROW, "the line holds a NUL byte; remove it, as with tr -d '\\0'");
        return lines_blame(lines, line->number, error);
    }
    while (span_skip(&line->text, BYTE_ORDER_MARK))
        continue;
    while (span_ends(line->text, DOS_END_OF_FILE))
        line->text.length--;
    if (utf8_valid(line->text))
        return READ_OK;
    lines->repaired.length = 0;
    utf8_add_repaired(&lines->repaired, line->text);
    line->text = buffer_span(&lines->repaired);
    if (!buffer_check(&lines->repaired, error))
        return READ_FAILED;
    return line->text.length <= lines->longest ? READ_OK : refuse_length(lines, line, error);
}

/* The line feed of a CR LF is looked for only now, so that the line did not wait for it. */
static inline ReadStatus finish_line_end(Lines *lines, Error *error)
{
    if (input_unread(lines->source).length == lines->held) {
        ReadStatus status = read_more(lines, error);
        if (status != READ_OK)
            return status;
    }
    if (lines->after_return && input_unread(lines->source).text[lines->held] == '\n')
        lines->held++;
    lines->after_return = false;
    return READ_OK;
}

bool lines_release_whole(Lines *lines, Error *error)
{
    bool good = !lines->after_return || finish_line_end(lines, error) != READ_FAILED;
    lines_release(lines);
    return good;
}

static inline void hold_through(Lines *lines, size_t end)
{
    Span unread = input_unread(lines->source);
    lines->after_return = end < unread.length && unread.text[end] == '\r';
    lines->held = end + (end < unread.length);
}

/* Reads on from what is held, to a line end or to just past the longest line. */
static inline __attribute__((always_inline)) ReadStatus take_line(Lines *lines, Line *line,
                                                                  Error *error)
{
    size_t from = lines->held;
    size_t end = from;
    ReadStatus status = READ_OK;
    Span unread;
    for (;;) {
        unread = input_unread(lines->source);
        end = find_line_end(unread, end, line);
        if (end < unread.length || end > lines->longest || status == READ_END)
            break;
        status = read_more(lines, error);
        if (status == READ_FAILED)
            return status;
    }
    if (end == from && status == READ_END)
        return READ_END;
    line->text = (Span){unread.text, end};
    line->added = span_after(line->text, from);
    line->unfinished = end == unread.length;
    hold_through(lines, end);
    return READ_OK;
}

static inline ReadStatus count_line(Lines *lines, Line *line, Error *error)
{
    lines->count++;
    if (line->text.length > lines->longest)
        return refuse_length(lines, line, error);
    return line->unusual ? clean(lines, line, error) : READ_OK;
}

static __attribute__((noinline)) ReadStatus next_of_any_kind(Lines *lines, Line *line, Error *error)
{
    if (lines->encoding == ENCODING_UNKNOWN && !find_encoding(lines, error))
        return READ_FAILED;
    ReadStatus status = READ_OK;
    lines_release(lines);
    while (lines->skipping && status == READ_OK) {
        *line = (Line){0};
        status = take_line(lines, line, error);
        lines->skipping = status != READ_OK || line->unfinished;
        lines_release(lines);
    }
    if (status == READ_OK && lines->after_return) {
        status = finish_line_end(lines, error);
        lines_release(lines);
    }
    *line = (Line){.number = lines->count + 1};
    if (status == READ_OK)
        status = take_line(lines, line, error);
    if (status != READ_OK)
        return status;
    lines->first_held = lines->held;
    lines->skipping = line->unfinished && line->text.length > lines->longest;
    return count_line(lines, line, error);
}

/* The common case comes first: a whole line of ASCII is waiting. */
ReadStatus lines_next(Lines *lines, Line *line, Error *error)
{
    if (lines->encoding == ENCODING_BYTES && !lines->skipping) {
        lines_release(lines);
        Span unread = input_unread(lines->source);
        size_t feed = lines->after_return && span_starts(unread, "\n");
        Line found = {.number = lines->count + 1};
        size_t end = find_line_end(unread, feed, &found);
        if (end < unread.length && end <= lines->longest && !found.unusual) {
            lines->source->start += feed;
            lines->after_return = unread.text[end] == '\r';
            lines->first_held = lines->held = end - feed + 1;
            Span text = {unread.text + feed, end - feed};
            *line = (Line){text, text, ++lines->count, .quotes = found.quotes};
            return READ_OK;
        }
    }
    return next_of_any_kind(lines, line, error);
}

bool lines_have_paused(const Lines *lines)
{
    const Input *input = lines->input;
    return input->may_block &&
           input_unread(lines->source).length <= lines->held + lines->after_return &&
           poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, PAUSE_MILLISECONDS) == 0;
}

Span lines_upcoming(const Lines *lines)
{
    bool usable = lines->encoding == ENCODING_BYTES && lines->held > 0;
    return usable ? span_after(input_unread(lines->source), lines->held - 1) : span_of("");
}

void lines_pass(Lines *lines, size_t bytes, uint64_t count)
{
    hold_through(lines, lines->held - 1 + bytes);
    lines->count += count;
}

ReadStatus lines_extend(Lines *lines, Line *line, Error *error)
{
    ReadStatus status = finish_line_end(lines, error);
    if (status == READ_OK)
        status = take_line(lines, line, error);
    return status == READ_OK ? count_line(lines, line, error) : status;
}

bool lines_retreat(Lines *lines, Line *line, Error *error)
{
    Span first = {input_unread(lines->source).text, lines->first_held};
    line->unfinished = !span_ends(first, "\n") && !span_ends(first, "\r");
    line->text = (Span){first.text, first.length - !line->unfinished};
    lines->count = line->number;
    hold_through(lines, line->text.length);
    return clean(lines, line, error) == READ_OK;
}

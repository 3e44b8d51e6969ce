#include "record/stamp_cache.h"

#include <math.h>

#include "text/chunk.h"
#include "text/scan.h"

enum { MINUTES_AT = sizeof "2024-01-31T13:" - 1, FRACTION_AT = MINUTES_AT + sizeof "45:00" - 1 };

static bool is_sixtieths(const char *digits)
{
    return digits[0] >= '0' && digits[0] <= '5' && is_digit(digits[1]);
}

/* Gives where the minutes, the seconds and any fraction end, or 0. */
static size_t read_past_hour(Span text, int64_t *micros)
{
    if (text.length < FRACTION_AT)
        return 0;
    const char *at = text.text + MINUTES_AT;
    if (!is_sixtieths(at) || at[2] != ':' || !is_sixtieths(at + 3))
        return 0;
    int seconds = (at[0] - '0') * 600 + (at[1] - '0') * 60 + (at[3] - '0') * 10 + (at[4] - '0');
    int64_t total = (int64_t)seconds * MICROS_PER_SECOND;
    size_t end = FRACTION_AT;
    if (end + 1 < text.length && text.text[end] == '.' && is_digit(text.text[end + 1]))
        for (int64_t worth = MICROS_PER_SECOND / 10;
             ++end < text.length && is_digit(text.text[end]); worth /= 10)
            total += (text.text[end] - '0') * worth;
    *micros = total;
    return end;
}

bool stamp_cache_read(StampCache *cache, TimeReader *times, Stamp *stamp, Error *error)
{
    Span text = fields_text(times->fields, times->slot), last = buffer_span(&cache->text);
    int64_t past = 0;
    if (text.length > 0 && span_equal_quickly(text, last)) {
        if (cache->tail > 0)
            stamp->micros = stamp->other = cache->micros;
        return true;
    }
    size_t tail = read_past_hour(text, &past);
    if (tail > 0 && cache->tail > 0 &&
        span_equal_quickly((Span){text.text, MINUTES_AT}, (Span){last.text, MINUTES_AT}) &&
        span_equal_quickly(span_after(text, tail), span_after(last, cache->tail))) {
        stamp->micros = stamp->other = cache->hour + past;
        return true;
    }
    cache->text.length = cache->tail = 0;
    if (!time_reader_read(times, NAN, stamp, error))
        return false;
    if (times->clock_slot != NO_SLOT)
        return true;
    buffer_add_short(&cache->text, text);
    if (tail > 0 && text.text[4] == '-' && text.text[MINUTES_AT - 1] == ':' &&
        !times->time->format && !times->time->zone.name && stamp->form != STAMP_MISSING) {
        cache->tail = tail;
        cache->micros = stamp->micros;
        cache->hour = stamp->micros - past;
    }
    return buffer_check(&cache->text, error);
}

/* Small steps over text, in ASCII whatever the locale. */
#ifndef ESN_TEXT_SCAN_H
#define ESN_TEXT_SCAN_H

#include "base/span.h"

static inline bool is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

static inline bool is_letter(char byte)
{
    return (unsigned char)((byte | 0x20) - 'a') < 26;
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool is_among(char byte, const char *set)
{
    while (*set && *set != byte)
        set++;
    return *set != '\0';
}

static inline int lower_case(char byte)
{
    return is_letter(byte) ? byte | 0x20 : byte;
}

static inline const char *span_end(Span text)
{
    return text.text + text.length;
}

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static inline Span span_after(Span text, size_t count)
{
    return (Span){text.text + count, text.length - count};
}

static inline bool span_starts(Span text, const char *start)
{
    for (size_t i = 0; start[i]; i++)
        if (i == text.length || text.text[i] != start[i])
            return false;
    return true;
}

static inline bool span_ends(Span text, const char *end)
{
    size_t length = strlen(end);
    return text.length >= length && span_starts(span_after(text, text.length - length), end);
}

/* Drops `start` from the front of `text`, if it is there. */
static inline bool span_skip(Span *text, const char *start)
{
    bool there = span_starts(*text, start);
    if (there)
        *text = span_after(*text, strlen(start));
    return there;
}

/* Drops the bytes of `set` from the front of `text`, and says if there were any. */
static inline bool span_skip_any(Span *text, const char *set)
{
    size_t before = text->length;
    while (text->length > 0 && is_among(*text->text, set))
        *text = span_after(*text, 1);
    return text->length < before;
}

static inline void span_skip_blanks(Span *text)
{
    while (text->length > 0 && is_blank(*text->text))
        *text = span_after(*text, 1);
}

static inline size_t span_count(Span text, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.text[i] == byte;
    return count;
}

static inline bool span_has_any(Span text, const char *set)
{
    for (size_t i = 0; i < text.length; i++)
        if (is_among(text.text[i], set))
            return true;
    return false;
}

static inline size_t leading_digits(Span text)
{
    size_t count = 0;
    while (count < text.length && is_digit(text.text[count]))
        count++;
    return count;
}

static inline bool is_no_break_space(const char *pair)
{
    return pair[0] == '\xc2' && pair[1] == '\xa0';
}

static inline Span span_trim(Span text)
{
    while (text.length > 0) {
        if (is_blank(*text.text))
            text = span_after(text, 1);
        else if (is_blank(text.text[text.length - 1]))
            text.length--;
        else if (text.length >= 2 && is_no_break_space(text.text))
            text = span_after(text, 2);
        else if (text.length >= 2 && is_no_break_space(span_end(text) - 2))
            text.length -= 2;
        else
            break;
    }
    return text;
}

/* In any letter case. `words` are in lower case, and end with NULL. */
static inline bool is_one_of(Span text, const char *const *words)
{
    for (; *words; words++) {
        size_t i = 0;
        while (i < text.length && (*words)[i] && lower_case(text.text[i]) == (*words)[i])
            i++;
        if (i == text.length && !(*words)[i])
            return true;
    }
    return false;
}

#endif

#include "text/unicode.h"

#include "text/scan.h"

static bool is_surrogate(uint32_t character)
{
    return character >> 11 == 0xd800 >> 11;
}

size_t utf8_next(Span text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > text.length)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < least[length] || value > 0x10ffff || is_surrogate(value))
        return 0;
    *character = value;
    return length;
}

bool utf8_valid(Span text)
{
    while (text.length > 0) {
        uint32_t character;
        size_t length = utf8_next(text, &character);
        if (length == 0)
            return false;
        text = span_after(text, length);
    }
    return true;
}

size_t utf8_write(char *at, uint32_t character)
{
    static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    if (is_surrogate(character))
        character = REPLACEMENT_CHARACTER;
    size_t more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    at[0] = (char)(leads[more] | character >> 6 * more);
    for (size_t i = 1; i <= more; i++)
        at[i] = (char)(0x80 | (character >> 6 * (more - i) & 0x3f));
    return more + 1;
}

void utf8_add(Buffer *out, uint32_t character)
{
    char *at = buffer_room(out, 4);
    if (at)
        out->length += utf8_write(at, character);
}

void utf8_add_repaired(Buffer *out, Span text)
{
    static const uint16_t windows_1252[] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    while (text.length > 0) {
        uint32_t character;
        size_t length = utf8_next(text, &character);
        if (length == 0 && character < 0xa0)
            character = windows_1252[character - 0x80];
        utf8_add(out, character);
        text = span_after(text, length ? length : 1);
    }
}

uint32_t utf16_pair(uint32_t first, uint32_t second)
{
    if (first >> 10 != 0xd800 >> 10 || second >> 10 != 0xdc00 >> 10)
        return 0;
    return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
}

/* UTF-8, and the encodings that we turn into it. */
#ifndef ESN_TEXT_UNICODE_H
#define ESN_TEXT_UNICODE_H

#include <stdint.h>

#include "base/buffer.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* The bytes of the character that `text` starts with, or 0 if that is not valid UTF-8. */
size_t utf8_next(Span text, uint32_t *character);
bool utf8_valid(Span text);
/* Up to four bytes. A surrogate becomes the replacement character. */
size_t utf8_write(char *at, uint32_t character);
void utf8_add(Buffer *out, uint32_t character);
/* Bytes that are not UTF-8 are taken for Windows-1252, which includes Latin-1. */
void utf8_add_repaired(Buffer *out, Span text);
/* The character that two UTF-16 units stand for, or 0 if they are no pair. */
uint32_t utf16_pair(uint32_t first, uint32_t second);

#endif

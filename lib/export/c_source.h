/*
 * Writes C that means the same as C99 and as C++, by copying definitions from other C: the
 * library's plain_* files, which the Makefile embeds, and text made for one model.
 *
 * A definition is a paragraph: lines with no blank one among them. It is copied only when needed,
 * after those that it mentions, and every name that some paragraph defines gets PREFIX_p_ first.
 * A name that begins with @ is public, and the prefix replaces the @.
 *
 * So a plain source calls no library, casts each `void *`, and multiplies through multiply() or
 * multiply_doubles(). It has no local array and takes no local's address, or compilers would call
 * the stack protector; and a loop that only fills or copies writes through a volatile pointer, or
 * they would call memset or memmove.
 */
#ifndef ESN_EXPORT_C_SOURCE_H
#define ESN_EXPORT_C_SOURCE_H

#include "base/buffer.h"
#include "kernel/precision.h"

extern const char embedded_sources[];

typedef struct {
    Buffer *out;
    const char *prefix;
    Buffer definitions; /* starts from {0}; the caller checks and frees it */
} CSource;

/* Notes the definitions in `text`, which must outlive the source. The first of a name wins. */
void c_learn(CSource *source, const char *text);
/* Copies the definition of `name`, unless that has been done. */
void c_define(const CSource *source, Span name);
/* Copies text as it is, but for the prefix in place of each @. */
void c_add(const CSource *source, const char *text);

/* A constant that reads back as exactly `value`, rounded to `precision`. */
void c_add_number(Buffer *out, Precision precision, double value);
/* A string literal of plain ASCII on one line, whatever the bytes of `text`. */
void c_add_string(Buffer *out, Span text);

#endif

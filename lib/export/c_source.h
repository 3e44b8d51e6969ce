/* Writes C that means the same as C99 and as C++. */
#ifndef ESN_EXPORT_C_SOURCE_H
#define ESN_EXPORT_C_SOURCE_H

#include "base/buffer.h"
#include "kernel/precision.h"

typedef struct {
    Buffer *out;
    const char *prefix;
    Precision precision; /* of the type PREFIX_real */
} CSource;

/* Copies our own text, with the prefix for each @. */
void c_add(const CSource *source, const char *text);
/* The same, with the next of `reals` for each $, as a constant of the source's precision. */
void c_add_with(const CSource *source, const char *text, const double *reals);

/* A constant that reads back as exactly `value`, rounded to `precision`. */
void c_add_number(Buffer *out, Precision precision, double value);
/* A string literal of plain ASCII on one line, whatever the bytes of `text`. */
void c_add_string(Buffer *out, Span text);

#endif

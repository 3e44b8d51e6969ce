/* Exact conversion between numbers and text, much faster than libc's and the same everywhere. */
#ifndef ESN_TEXT_NUMBER_H
#define ESN_TEXT_NUMBER_H

#include <stdint.h>

#include "base/buffer.h"

/* The whole of `text` as a finite decimal number with a point, correctly rounded. */
bool number_parse(Span text, double *value);

/* The shortest text that reads back as the same finite value. */
void number_add_double(Buffer *out, double value);
void number_add_float(Buffer *out, float value);
void number_add_integer(Buffer *out, uint64_t value);

#endif

/* Exact conversion between numbers and text, much faster than libc's and the same everywhere. */
#ifndef ESN_TEXT_NUMBER_H
#define ESN_TEXT_NUMBER_H

#include <stdint.h>

#include "base/buffer.h"

/* The whole of `text` as a finite decimal number with a point, correctly rounded. */
bool number_parse(Span text, double *value);
/* The same with `mark` for the point. A number too large gives an infinity. */
bool number_parse_marked(Span text, char mark, double *value);
bool number_parse_float(Span text, char mark, float *value);
/* Digits alone. */
bool number_parse_integer(Span text, uint64_t *value);

enum { MOST_DIGITS = 17 };

/* A finite value to so many significant digits; 0 keeps them all. */
double number_rounded(double value, unsigned digits);

/* The shortest text that reads back as the same finite value. */
void number_add_double(Buffer *out, double value);
void number_add_integer(Buffer *out, uint64_t value);
void number_add_double_marked(Buffer *out, double value, char mark);
void number_add_float_marked(Buffer *out, float value, char mark);

#endif

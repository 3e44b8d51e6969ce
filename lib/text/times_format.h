/*
 * --time-format. libc's strptime gets one directive and its field at a time, since musl and glibc
 * differ in which directives they have, where a field ends, and which dates they let pass.
 */
#ifndef ESN_TEXT_TIMES_FORMAT_H
#define ESN_TEXT_TIMES_FORMAT_H

#include "base/buffer.h"
#include "text/times.h"

/* An unknown directive is an ERROR_USAGE. */
bool time_format_check(const char *format, Error *error);
bool time_format_parse(const char *format, Span text, WrittenTime *time);

/* Adds what the clock shows at `offset`, and gives the length of the date that it starts with. */
size_t time_format_add(Buffer *out, const char *format, int64_t micros, int32_t offset);

#endif

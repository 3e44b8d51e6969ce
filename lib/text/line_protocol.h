/* What line protocol has beyond a Syntax: the series of a point. */
#ifndef ESN_TEXT_LINE_PROTOCOL_H
#define ESN_TEXT_LINE_PROTOCOL_H

#include "base/buffer.h"

/* The names of the parts that have none of their own. */
#define POINT_MEASUREMENT "measurement"
#define POINT_TIME "time"

/*
 * A well-formed point's measurement and tags as written, with the tags sorted by key. It lies in
 * the point, or else in `room`, which the caller checks.
 */
Span line_protocol_series(Span point, Buffer *room);

void line_protocol_add_measurement(Span measurement, Buffer *out);
void line_protocol_add_tag(Span key, Span value, Buffer *out);

#endif

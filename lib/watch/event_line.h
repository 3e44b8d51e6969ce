/* The words for causes, and the lines of --events. */
#ifndef ESN_WATCH_EVENT_LINE_H
#define ESN_WATCH_EVENT_LINE_H

#include "watch/sensor.h"

const char *cause_words(Cause cause);

typedef struct {
    const Span *key; /* NULL without keys */
    const TextList *names;
    Turn turn;
} EventLabel;

/* For what an EventSink is told. */
void event_line_add(Buffer *out, EventLabel label, const Sensor *sensor, size_t column);
void silence_line_add(Buffer *out, EventLabel label, const When *when);

#endif

/* One key's columns, and the events that their judgements add up to. */
#ifndef ESN_WATCH_SENSOR_H
#define ESN_WATCH_SENSOR_H

#include "base/buffer.h"
#include "clock/stamp.h"
#include "watch/channel.h"

/* A row of a key, and its time. Start from {0}. */
typedef struct {
    uint64_t row; /* from 1 */
    int64_t micros;
    int32_t offset;
    uint32_t form; /* a StampForm */
} When;

/* It belongs to the column that began it. */
typedef struct {
    When first, last; /* of its faulty rows */
    double peak;      /* of their novelty; it fades */
    uint32_t cause;
    uint32_t accepted;
} Event;

typedef struct {
    uint64_t leader; /* of the event that it is part of: that column's number from 1, or 0 */
    Event event;
    Channel channel;
} Watched;

typedef struct {
    Watched *watched;    /* NULL until the column has had a number */
    Buffer promises;     /* see watch/promises.h */
    Judgement judgement; /* on the row at hand */
    double value;
} Station;

typedef enum {
    EVENT_BEGINS,
    EVENT_RECOVERED,
    EVENT_ACCEPTED,
    EVENT_SUPERSEDED,
    EVENT_CUT_SHORT
} Turn;

typedef struct Sensor Sensor;

/* `column` leads the event. The others that took part still name it as their leader. */
typedef struct {
    void (*tell)(void *context, const Sensor *sensor, size_t column, Turn turn);
    void *context;
} EventSink;

/* Start from {0}. */
struct Sensor {
    When now;
    Station *stations; /* by column */
    size_t station_count, watched_count;
    Bar bar;
    double fatigue; /* the alarms of late, each of which raises the bar */
};

/* What is appended to a row. */
typedef struct {
    double score; /* NaN if no column was judged */
    bool alarm, fault;
    size_t column; /* with a fault, these say why */
    Cause cause;
} Finding;

/* Makes room for the column, which is then watched. */
Station *sensor_station(Sensor *sensor, size_t column, double sensitivity, Error *error);
/* The caller has set `now`. There is a reading for each station. */
Finding sensor_step(Sensor *sensor, const Reading *readings, bool timed, bool after_gap,
                    EventSink sink);
/* Ends the events that are open. */
void sensor_finish(Sensor *sensor, EventSink sink);
void sensor_free(Sensor *sensor);

#endif

/* All the keys that are watched: their memory, their silences, and the telling of their events. */
#ifndef ESN_WATCH_ROSTER_H
#define ESN_WATCH_ROSTER_H

#include "flow/keys.h"
#include "watch/pulse.h"
#include "watch/sensor.h"

/* A key's state. */
typedef struct {
    Sensor sensor;
    Pulse pulse;
    double heard_at; /* by the wall clock; 0 if that was in an earlier run */
    uint64_t bytes;  /* that it holds outside the table */
} Member;

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    const TextList *names; /* of the columns */
    Buffer *events;        /* where their lines go, or NULL */
    const Reporter *reporter;
    double sensitivity;
    bool keyed;

    KeyTable *table;
    uint64_t cap, bytes;
    double clock;        /* see pulse_beat */
    double next_due;     /* no key falls silent before the clock says this */
    double wall, row_at; /* by the wall clock: the last read, and the last that gave a row */
} Roster;

bool roster_open(Roster *roster, const KeyOptions *keys, uint64_t max_memory, Error *error);
void roster_close(Roster *roster);

static inline Member *member_of(KeyEntry *entry)
{
    return (Member *)entry->key_state;
}

/* After a member has grown. */
bool roster_weigh(Roster *roster, Member *member, Error *error);
EventSink roster_sink(Roster *roster);

/*
 * Takes the time of the member's next row, and finds those that have fallen silent meanwhile.
 * `overdue` then says that the row ends a silence.
 */
Beat roster_hear(Roster *roster, Member *member, const Stamp *stamp);
/* When, by the wall clock, a key falls silent if no row comes; and what to call then. */
double roster_alarm(const Roster *roster);
void roster_ring(Roster *roster, double wall);
/* Ends every event that is open. */
void roster_finish(Roster *roster);

#endif

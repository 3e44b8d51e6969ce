#include "watch/roster.h"

#include "base/memory.h"
#include "watch/event_line.h"

/* A busy machine can hold a pipe up for a moment, however fast its rows' times run. */
#define SHORTEST_WAIT_SECONDS 2.0

static EventLabel label_for(const Roster *roster, const Member *member, Turn turn)
{
    const KeyEntry *entry =
        (const KeyEntry *)((const char *)member - offsetof(KeyEntry, key_state));
    return (EventLabel){roster->keyed ? &entry->key : NULL, roster->names, turn};
}

static void tell(void *context, const Sensor *sensor, size_t column, Turn turn)
{
    const Roster *roster = context;
    if (roster->events)
        event_line_add(roster->events, label_for(roster, (const Member *)sensor, turn), sensor,
                       column);
}

EventSink roster_sink(Roster *roster)
{
    return (EventSink){tell, roster};
}

/* A silence is dated from when its limit ran out. */
static void tell_of_silence(const Roster *roster, Member *member, When when, double limit,
                            Turn turn)
{
    EventLabel label = label_for(roster, member, turn);
    member->pulse.silent = turn == EVENT_BEGINS;
    if (turn == EVENT_BEGINS)
        when.micros += duration_micros(limit >= 1 ? ceil(limit) : greater(limit, 0));
    if (roster->events)
        silence_line_add(roster->events, label, &when);
    else if (turn == EVENT_BEGINS)
        report_warning(roster->reporter, "%s fell silent after its row %llu",
                       label.key ? quoted(*label.key).text : "the input",
                       (unsigned long long)when.row);
}

static void finish_member(Roster *roster, Member *member)
{
    sensor_finish(&member->sensor, roster_sink(roster));
    if (member->pulse.silent)
        tell_of_silence(roster, member, member->sensor.now, 0, EVENT_CUT_SHORT);
}

static void set_cap(Roster *roster)
{
    keys_set_cap(roster->table, roster->cap - min_size(roster->cap, roster->bytes));
}

static void evict(void *context, void *key_state)
{
    Roster *roster = context;
    Member *member = key_state;
    finish_member(roster, member);
    sensor_free(&member->sensor);
    roster->bytes -= member->bytes;
    set_cap(roster);
}

bool roster_open(Roster *roster, const KeyOptions *keys, uint64_t max_memory, Error *error)
{
    if (!keys_plan(keys, true, sizeof(Member) + sizeof(Watched), 0, max_memory, &roster->cap,
                   error))
        return false;
    roster->table = keys_open(sizeof(Member), roster->cap, roster->reporter, error);
    if (roster->table)
        keys_on_farewell(roster->table, evict, roster);
    return roster->table != NULL;
}

void roster_close(Roster *roster)
{
    for (KeyEntry *entry = roster->table ? keys_oldest(roster->table) : NULL; entry;
         entry = entry->newer)
        sensor_free(&member_of(entry)->sensor);
    keys_close(roster->table);
}

bool roster_weigh(Roster *roster, Member *member, Error *error)
{
    const Sensor *sensor = &member->sensor;
    roster->bytes -= member->bytes;
    member->bytes =
        sensor->station_count * sizeof(Station) + sensor->watched_count * sizeof(Watched);
    for (size_t i = 0; i < sensor->station_count; i++)
        member->bytes += sensor->stations[i].promises.capacity;
    roster->bytes += member->bytes;
    set_cap(roster);
    return member->bytes <= roster->cap ||
           FAIL(error,
                "%zu columns take more memory than is allowed; raise --key-memory and "
                "--max-memory, or choose some with --inputs",
                sensor->watched_count);
}

static double due_of(const Member *member)
{
    return member->pulse.silent ? INFINITY : member->pulse.heard + pulse_limit(&member->pulse);
}

/*
 * `time` is a row's. It has to be past the limit too, or else the text merely gives one key after
 * another.
 */
static void find_silent(Roster *roster, double waited, double time)
{
    roster->next_due = INFINITY;
    for (KeyEntry *entry = keys_oldest(roster->table); entry; entry = entry->newer) {
        Member *member = member_of(entry);
        Pulse *pulse = &member->pulse;
        if (roster->clock + waited > due_of(member)) {
            if (time > pulse->latest + pulse_limit(pulse)) {
                pulse->waited = waited;
                tell_of_silence(roster, member, member->sensor.now, pulse_limit(pulse),
                                EVENT_BEGINS);
            } else {
                pulse->heard = roster->clock;
            }
        }
        roster->next_due = lesser(roster->next_due, due_of(member));
    }
}

Beat roster_hear(Roster *roster, Member *member, const Stamp *stamp)
{
    Pulse *pulse = &member->pulse;
    When *now = &member->sensor.now, before = *now;
    double limit = pulse_limit(pulse);
    double seconds = (double)stamp->micros / MICROS_PER_SECOND;
    Beat beat = {0};
    now->row++;
    if (stamp->form != STAMP_MISSING) {
        *now = (When){now->row, stamp->micros, stamp->offset, stamp->form};
        if (pulse->waited > 0 && member->heard_at > 0)
            pulse->waited = greater(pulse->waited, roster->wall - member->heard_at);
        beat = pulse_beat(pulse, seconds, &roster->clock);
    }
    pulse->heard = roster->clock;
    member->heard_at = roster->row_at = roster->wall;
    if (beat.overdue && !pulse->silent)
        tell_of_silence(roster, member, before, limit, EVENT_BEGINS);
    beat.overdue = pulse->silent;
    if (pulse->silent)
        tell_of_silence(roster, member, *now, 0, EVENT_RECOVERED);
    roster->next_due = lesser(roster->next_due, due_of(member));
    if (stamp->form != STAMP_MISSING && roster->clock > roster->next_due)
        find_silent(roster, 0, seconds);
    return beat;
}

double roster_alarm(const Roster *roster)
{
    return roster->row_at + greater(SHORTEST_WAIT_SECONDS, roster->next_due - roster->clock);
}

void roster_ring(Roster *roster, double wall)
{
    find_silent(roster, wall - roster->row_at, INFINITY);
}

void roster_finish(Roster *roster)
{
    for (KeyEntry *entry = keys_oldest(roster->table); entry; entry = entry->newer)
        finish_member(roster, member_of(entry));
}

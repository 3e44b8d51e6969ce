#include "watch/sensor.h"

#include "base/memory.h"

/* An event takes in other columns for so many rows, and ends after so many without a fault. */
enum { EVENT_ROWS = 32 };
/* Within an event, a column alarms again if it gets so many times worse at a stroke, or by half as
 * much after a lull. */
enum { WORSE_BY = 3, PEAK_ROWS = 100 };

#define NOVELTY_PER_ALARM 0.3
#define FATIGUE_ROWS 2000

Station *sensor_station(Sensor *sensor, size_t column, double sensitivity, Error *error)
{
    if (column >= sensor->station_count) {
        Station *stations = realloc(sensor->stations, (column + 1) * sizeof *stations);
        if (!stations) {
            (void)FAIL_MEMORY(error);
            return NULL;
        }
        memset(stations + sensor->station_count, 0,
               (column + 1 - sensor->station_count) * sizeof *stations);
        sensor->stations = stations;
        sensor->station_count = column + 1;
    }
    Station *station = &sensor->stations[column];
    if (!station->watched && (station->watched = allocate(1, sizeof *station->watched, error)))
        sensor->bar = bar_for((double)++sensor->watched_count, sensitivity);
    return station->watched ? station : NULL;
}

static uint64_t leader_of(const Sensor *sensor, size_t column)
{
    const Watched *watched = sensor->stations[column].watched;
    return watched ? watched->leader : 0;
}

static Event *event_of(const Sensor *sensor, uint64_t leader)
{
    return &sensor->stations[leader - 1].watched->event;
}

static void end_event(Sensor *sensor, uint64_t leader, Turn turn, EventSink sink)
{
    sink.tell(sink.context, sensor, leader - 1, turn);
    for (size_t i = 0; i < sensor->station_count; i++)
        if (leader_of(sensor, i) == leader)
            sensor->stations[i].watched->leader = 0;
}

static bool is_news(const Sensor *sensor, const Station *station)
{
    const Judgement *judgement = &station->judgement;
    if (!station->watched || !(judgement->score >= 1))
        return false;
    if (station->watched->leader == 0)
        return true;
    const Event *event = event_of(sensor, station->watched->leader);
    uint64_t age = sensor->now.row - event->first.row;
    if (judgement->cause >= CAUSE_STUCK)
        return age > EVENT_ROWS && station->watched->event.cause != judgement->cause;
    bool lulled = sensor->now.row - event->last.row > TAPS;
    return age > TAPS && judgement->novelty > (lulled ? WORSE_BY / 2.0 : WORSE_BY) * event->peak;
}

/* The leader of an event that has just begun, or 0. */
static uint64_t young_event(const Sensor *sensor)
{
    for (size_t i = 0; i < sensor->station_count; i++)
        if (leader_of(sensor, i) == i + 1 &&
            sensor->now.row - event_of(sensor, i + 1)->first.row <= EVENT_ROWS)
            return i + 1;
    return 0;
}

/* Gives whether an event began. */
static bool take_news(Sensor *sensor, size_t column, EventSink sink)
{
    Station *station = &sensor->stations[column];
    Watched *watched = station->watched;
    bool worse = watched->leader != 0;
    uint64_t young = worse ? 0 : young_event(sensor);
    if (young) {
        watched->leader = young;
        return false;
    }
    /* Those that took part in the old event go on in the new one. */
    if (worse) {
        uint64_t old = watched->leader;
        sink.tell(sink.context, sensor, old - 1, EVENT_SUPERSEDED);
        for (size_t i = 0; i < sensor->station_count; i++)
            if (leader_of(sensor, i) == old)
                sensor->stations[i].watched->leader = column + 1;
    }
    watched->leader = column + 1;
    watched->event = (Event){sensor->now, sensor->now, greater(1, station->judgement.novelty),
                             .cause = station->judgement.cause};
    sensor->fatigue++;
    sink.tell(sink.context, sensor, column, EVENT_BEGINS);
    return true;
}

static void note_fault(Sensor *sensor, size_t column, Finding *finding)
{
    const Station *station = &sensor->stations[column];
    const Judgement *judgement = &station->judgement;
    Watched *watched = station->watched;
    Event *event = event_of(sensor, watched->leader);
    event->last = sensor->now;
    event->peak = greater(event->peak, judgement->novelty);
    event->accepted = judgement->accepted;
    /* Whatever follows a stuck or missing stretch is only the return from it. */
    if (judgement->cause >= CAUSE_STUCK || watched->event.cause < CAUSE_STUCK)
        watched->event.cause = judgement->cause;

    /* The newest event speaks, through its leader if that is still at fault. */
    uint64_t speaking = finding->fault ? leader_of(sensor, finding->column) : 0;
    if (!speaking || event->first.row > event_of(sensor, speaking)->first.row ||
        speaking == column + 1) {
        finding->column = column;
        finding->cause = (Cause)watched->event.cause;
    }
    finding->fault = true;
}

Finding sensor_step(Sensor *sensor, const Reading *readings, bool timed, bool after_gap,
                    EventSink sink)
{
    const When *now = &sensor->now;
    Moment moment = {timed, timed ? now->micros / MICROS_PER_SECOND + now->offset
                                  : (int64_t)(now->row % INT64_MAX)};
    smooth(&sensor->fatigue, 0, FATIGUE_ROWS);
    Bar bar = {sensor->bar.surprise,
               sensor->bar.novelty * (1 + NOVELTY_PER_ALARM * sensor->fatigue)};
    Finding finding = {.score = NAN};
    size_t count = sensor->station_count, strongest = count;
    for (size_t i = 0; i < count; i++) {
        Station *station = &sensor->stations[i];
        Watched *watched = station->watched;
        if (!watched)
            continue;
        bool in_event = watched->leader != 0 && !event_of(sensor, watched->leader)->accepted;
        station->value = readings[i].value;
        station->judgement =
            readings[i].ignored
                ? (Judgement){.score = NAN}
                : channel_step(&watched->channel, readings[i],
                               (Scene){moment, bar, in_event, .resumes = after_gap});
        if (!(station->judgement.score <= finding.score) && !isnan(station->judgement.score))
            finding.score = station->judgement.score;
        if (is_news(sensor, station) &&
            (strongest == count ||
             station->judgement.score > sensor->stations[strongest].judgement.score))
            strongest = i;
    }
    finding.alarm = strongest < count && take_news(sensor, strongest, sink);
    for (size_t i = 0; i < count; i++) {
        Station *station = &sensor->stations[i];
        if (!station->watched || !station->judgement.fault)
            continue;
        if (station->watched->leader == 0) {
            finding.alarm |= take_news(sensor, i, sink);
            station->watched->event.cause = station->judgement.cause;
        }
        note_fault(sensor, i, &finding);
    }
    for (size_t i = 0; i < count; i++) {
        Event *event = leader_of(sensor, i) == i + 1 ? event_of(sensor, i + 1) : NULL;
        if (event)
            smooth(&event->peak, 1, PEAK_ROWS);
        if (event && now->row - event->last.row >= EVENT_ROWS)
            end_event(sensor, i + 1, event->accepted ? EVENT_ACCEPTED : EVENT_RECOVERED, sink);
    }
    return finding;
}

void sensor_finish(Sensor *sensor, EventSink sink)
{
    for (size_t i = 0; i < sensor->station_count; i++) {
        if (leader_of(sensor, i) != i + 1)
            continue;
        const Event *event = event_of(sensor, i + 1);
        end_event(sensor, i + 1,
                  event->accepted                      ? EVENT_ACCEPTED
                  : event->last.row == sensor->now.row ? EVENT_CUT_SHORT
                                                       : EVENT_RECOVERED,
                  sink);
    }
}

void sensor_free(Sensor *sensor)
{
    for (size_t i = 0; i < sensor->station_count; i++) {
        free(sensor->stations[i].watched);
        buffer_free(&sensor->stations[i].promises);
    }
    free(sensor->stations);
}

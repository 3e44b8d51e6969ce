#include "resample/grid.h"

#include <inttypes.h>
#include <math.h>

#include "clock/duration.h"
#include "record/faults.h"
#include "text/times_write.h"

#define YEAR (INT64_C(366) * SECONDS_PER_DAY * MICROS_PER_SECOND)

/* How far ahead of UTC a local clock can be. */
#define MOST_OFFSET (INT64_C(14) * SECONDS_PER_HOUR * MICROS_PER_SECOND)

enum {
    FEW_STEPS = 10,
    MANY_STEPS = 1000,
    MOST_EMPTY_STEPS = 1000000,
    SPARE_DOUBTED = 16, /* samples, beyond one for each column */
};

/* A year, but no fewer and no more than so many steps. */
static int64_t year_within(const Grid *grid, int64_t fewest, int64_t most)
{
    int64_t steps = YEAR / grid->every;
    return grid->every * (steps < fewest ? fewest : steps > most ? most : steps);
}

void grid_init(Grid *grid)
{
    if (grid->max_gap < 0)
        grid->max_gap = year_within(grid, MANY_STEPS, MOST_EMPTY_STEPS);
    grid->few_steps = FEW_STEPS * grid->every;
    grid->doubtful_gap = year_within(grid, FEW_STEPS, MANY_STEPS);
    grid->stray_gap = grid->max_gap > YEAR ? grid->max_gap : YEAR;
}

/* For messages. */
static Quoted time_of_key(const Grid *grid, const Track *track, int64_t time)
{
    Buffer text = {0};
    (grid->absolute ? time_add_utc : time_add_plain)(&text, time);
    buffer_printf(&text, "%s%s", track->key.length ? " of " : "",
                  track->key.length ? quoted(track->key).text : "");
    Quoted shown = {""};
    if (!text.failed)
        memcpy(shown.text, text.data, strnlen(text.data, sizeof shown.text - 1));
    buffer_free(&text);
    return shown;
}

static int64_t step_start(const Grid *grid, int64_t time)
{
    return time - floor_modulo(time, grid->every);
}

static bool write_step(Grid *grid, Track *track, Error *error)
{
    const ValueColumns *columns = grid->columns;
    StepSpan step = {track->place.start, track->place.start + grid->every};
    int64_t hold = grid->hold < 0 ? -1 : grid->hold / grid->every;
    for (size_t i = 0; i < columns->count; i++) {
        How how = columns->items[i].how;
        if (i < track->aggregates.length / sizeof(Aggregate))
            grid->cells[i] =
                aggregate_close((Aggregate *)track->aggregates.data + i, how, step, hold);
        else
            grid->cells[i] = how == HOW_COUNT ? 0 : NAN;
    }
    track->place.start = step.end;
    return row_writer_write(grid->writer, track->key, step.start, grid->absolute, grid->cells,
                            error);
}

static bool write_unless_empty(Grid *grid, Track *track, Error *error)
{
    return track->place.newest < track->place.start || write_step(grid, track, error);
}

/* Nothing is carried from one stretch to the next. */
static void begin_stretch(const Grid *grid, Track *track, int64_t time, int64_t floor)
{
    track->place = (GridPlace){step_start(grid, time), time, NEVER, floor};
    track->aggregates.length = track->earlier.length = 0;
}

/* Has the stretch had only one time, and no row? */
static bool is_lone(const GridPlace *place)
{
    return place->newest == place->began && place->start <= place->began;
}

static void count_stray(Grid *grid, const Track *track, int64_t time)
{
    if (worth_reporting(++grid->counts.stray))
        report_warning(grid->reporter,
                       "the time %s is far from its neighbours, and is left out as a wrong stamp; "
                       "if it is right, raise --max-gap, and name a file rather than a pipe",
                       time_of_key(grid, track, time).text);
}

static bool move_on(Grid *grid, Track *track, int64_t time, Error *error)
{
    GridPlace *place = &track->place;
    if (step_start(grid, time) - place->start - grid->every <= grid->max_gap) {
        while (time - place->start >= grid->every)
            if (!write_step(grid, track, error))
                return false;
        return true;
    }
    if (worth_reporting(++grid->counts.gaps))
        report_warning(grid->reporter,
                       "the %" PRId64 " empty steps before %s get no rows; if its clock was right, "
                       "raise --max-gap to have them",
                       (time - place->newest) / grid->every - 1,
                       time_of_key(grid, track, time).text);
    bool ok = write_unless_empty(grid, track, error);
    begin_stretch(grid, track, time, place->start);
    return ok;
}

static __attribute__((noinline)) void count_remark(Grid *grid, const Track *track,
                                                   const GridSample *sample, ValueRemark remark)
{
    static const char *const remarks[VALUE_REMARKS] = {
        [VALUE_TIED] = "has two values, which are merged; if they are different sensors', give "
                       "--key or --long, and if the clock went back in autumn, --zone",
        [VALUE_RESTARTED] = "fell, and is taken to have begun again from zero; if it was a bad "
                            "reading, name it with --na",
        [VALUE_DISORDERED] = "is older than the last, and is left out; name such rows as a FILE",
    };
    if (++grid->counts.values[remark] == 1)
        report_warning(grid->reporter, "at %s, %s %s", time_of_key(grid, track, sample->time).text,
                       QUOTED(grid->columns->items[sample->column].name), remarks[remark]);
}

static inline bool add_to_step(Grid *grid, Track *track, const GridSample *sample, Error *error)
{
    GridPlace *place = &track->place;
    if (sample->time > place->newest) {
        place->newest = sample->time;
        track->heard_at = grid->wall_now;
    }
    if (sample->column == NO_COLUMN)
        return true;
    Aggregate *aggregate = track_aggregate(track, sample->column, error);
    if (!aggregate)
        return false;
    ValueRemark remark = aggregate_add(aggregate, grid->columns->items[sample->column].how,
                                       (StepSpan){place->start, place->start + grid->every},
                                       sample->time, sample->value);
    if (remark != VALUE_ORDINARY)
        count_remark(grid, track, sample, remark);
    return true;
}

static bool take(Grid *grid, Track *track, const GridSample *sample, Error *error)
{
    return (sample->time - track->place.start < grid->every ||
            move_on(grid, track, sample->time, error)) &&
           add_to_step(grid, track, sample, error);
}

static int64_t doubted_time(const Track *track)
{
    return ((const GridSample *)track->doubted.data)->time;
}

static void forget_doubted(Track *track)
{
    track->doubted.length = track->doubted_earlier = 0;
}

static void reject_doubted(Grid *grid, Track *track)
{
    if (track->doubted.length > 0)
        count_stray(grid, track, doubted_time(track));
    forget_doubted(track);
}

/* With `borne_out`, it is where the key stood until now that may have been the wrong stamp. */
static bool accept_doubted(Grid *grid, Track *track, bool borne_out, Error *error)
{
    GridPlace *place = &track->place;
    int64_t time = doubted_time(track);
    if (time < place->start ||
        (borne_out && is_lone(place) && time - place->newest > grid->stray_gap)) {
        count_stray(grid, track, place->newest);
        begin_stretch(grid, track, time, place->floor);
    }
    const GridSample *samples = (const GridSample *)track->doubted.data;
    size_t count = track->doubted.length / sizeof *samples;
    forget_doubted(track);
    for (size_t i = 0; i < count; i++)
        if (!take(grid, track, &samples[i], error))
            return false;
    return true;
}

/* A real outage takes real time, and a file is not written before its records are. */
static bool outruns_wall_clock(const Grid *grid, const Track *track, int64_t time)
{
    if (!grid->is_feed)
        return time > grid->today + (grid->absolute ? 0 : MOST_OFFSET);
    double silence = track->heard_at > 0 ? grid->wall_now - track->heard_at : 0;
    return time - track->place.newest - duration_micros(silence) > grid->few_steps;
}

/* A time far behind is merely late, unless there is reason to doubt where the key stands. */
static bool is_doubtful(const Grid *grid, const Track *track, int64_t time)
{
    const GridPlace *place = &track->place;
    int64_t ahead = time - place->start, behind = place->began - time;
    if (ahead > grid->few_steps)
        return ahead > grid->doubtful_gap || outruns_wall_clock(grid, track, time);
    if (time < place->floor)
        return false;
    if (is_lone(place))
        return behind > (grid->is_feed ? grid->few_steps : grid->doubtful_gap);
    return behind > grid->doubtful_gap && place->began > grid->today;
}

static bool doubt(Grid *grid, Track *track, const GridSample *sample, Error *error)
{
    if (track_has_doubted(track, sample)) {
        grid->counts.repeated += sample->leads;
        return true;
    }
    buffer_add(&track->doubted, sample, sizeof *sample);
    return buffer_check(&track->doubted, error) &&
           (track->doubted.length / sizeof *sample <= grid->columns->count + SPARE_DOUBTED ||
            accept_doubted(grid, track, true, error));
}

/* A second time bears the first out if it goes on from there. */
static bool judge_doubted(Grid *grid, Track *track, int64_t time, Error *error)
{
    int64_t first = doubted_time(track);
    bool alone = time - first > grid->stray_gap &&
                 (first < track->place.start || first - track->place.newest > grid->stray_gap);
    if (!alone && first - time <= grid->few_steps)
        return accept_doubted(grid, track, true, error);
    reject_doubted(grid, track);
    return true;
}

static void count_late(Grid *grid, Track *track, const GridSample *sample)
{
    /* Were steps to keep ending on time, a sensor that has fallen behind would never catch up. */
    double behind = 1e-6 * (double)(track->place.newest - sample->time);
    double longest = 1e-6 * (double)(track->place.newest - track->place.start + grid->few_steps);
    track->heard_at = fmax(track->heard_at, grid->wall_now + fmin(behind, longest));
    if (sample->leads && sample->column != NO_COLUMN && ++grid->counts.late == 1)
        report_warning(grid->reporter, "the record at %s is late: its step is over, so it is lost",
                       time_of_key(grid, track, sample->time).text);
}

static __attribute__((noinline)) bool add_warily(Grid *grid, Track *track, const GridSample *sample,
                                                 Error *error)
{
    GridPlace *place = &track->place;
    int64_t time = sample->time;
    if (place->newest == NEVER)
        begin_stretch(grid, track, time, NEVER);
    if (track->doubted.length > 0) {
        int64_t first = doubted_time(track);
        if (time == first)
            return doubt(grid, track, sample, error);
        if (((time > first && first > place->newest) || is_doubtful(grid, track, time)) &&
            !judge_doubted(grid, track, time, error))
            return false;
    }
    if (is_doubtful(grid, track, time))
        return doubt(grid, track, sample, error);
    if (track_has_counted(track, sample) || (track->earlier.length > 0 && time < place->floor)) {
        grid->counts.repeated += sample->leads;
    } else if (time < place->start) {
        count_late(grid, track, sample);
    } else {
        if (time > place->newest)
            reject_doubted(grid, track);
        return take(grid, track, sample, error);
    }
    return true;
}

bool grid_add(Grid *grid, Track *track, const GridSample *sample, Error *error)
{
    bool routine = track->place.newest != NEVER && sample->time >= track->place.start &&
                   sample->time - track->place.start < grid->every &&
                   track->doubted.length + track->earlier.length == 0;
    return routine ? add_to_step(grid, track, sample, error)
                   : add_warily(grid, track, sample, error);
}

double grid_step_ends(const Grid *grid, const Track *track)
{
    const GridPlace *place = &track->place;
    if (place->newest == NEVER || place->start - place->newest > grid->max_gap)
        return INFINITY;
    return track->heard_at + 1e-6 * (double)(place->start + grid->every - place->newest);
}

bool grid_end_step(Grid *grid, Track *track, Error *error)
{
    const GridPlace *place = &track->place;
    if (track->doubted.length > 0 && step_start(grid, doubted_time(track)) == place->start) {
        /* Its time has come, and nothing has spoken against it. */
        double heard_at = track->heard_at + 1e-6 * (double)(doubted_time(track) - place->newest);
        if (!accept_doubted(grid, track, false, error))
            return false;
        track->heard_at = heard_at;
    }
    return write_step(grid, track, error);
}

bool grid_finish(Grid *grid, Track *track, Error *error)
{
    const GridPlace *place = &track->place;
    if (track->doubted.length > 0) {
        int64_t ahead = doubted_time(track) - place->newest;
        if (ahead < 0 || (ahead > grid->stray_gap && !is_lone(place)))
            reject_doubted(grid, track);
        else if (!accept_doubted(grid, track, false, error))
            return false;
    }
    return place->newest == NEVER || write_unless_empty(grid, track, error);
}

void grid_report(const Grid *grid)
{
    const GridCounts *counts = &grid->counts;
    const Reporter *reporter = grid->reporter;
    if (counts->late > 0)
        report_warning(reporter,
                       "late records, left out of the result: %" PRIu64 "; a feed must come in "
                       "order, so name rows that do not as a FILE, give --key to sensors whose "
                       "clocks differ, or raise --late",
                       counts->late);
    report_count(reporter, "records passed over as older than the checkpoint", counts->repeated);
    report_count(reporter, "late values of levels and counters", counts->values[VALUE_DISORDERED]);
    report_count(reporter, "values that shared a time with another", counts->values[VALUE_TIED]);
    report_count(reporter, "restarts of counters", counts->values[VALUE_RESTARTED]);
    report_count(reporter, "wrong stamps left out", counts->stray);
    report_count(reporter, "gaps without rows", counts->gaps);
}

#include "forecast/future_feed.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"

static const Goal *goal_of(const FutureFeed *feed)
{
    return &feed->applier->predictor->readout.goal;
}

static void tell_of_lack(FutureFeed *feed, const Row *row, const char *column, Quoted when)
{
    Error *lack = &feed->first_lack;
    error_set(lack, ERROR_DATA, "%s: the known input %s has no value for %s%s%s", feed->path,
              QUOTED(column), when.text, row->key.length > 0 ? " of key " : "",
              row->key.length > 0 ? quoted(row->key).text : "");
    report_warning(feed->text->reporter, "%s, so predictions that far ahead are left empty",
                   lack->text);
}

static KnownAhead look_up(void *context, const Segment *segment, const Row *row)
{
    FutureFeed *feed = context;
    const Spec *spec = &feed->applier->spec;
    const Goal *goal = goal_of(feed);
    StampForm form = segment->stamp->form;
    double now = feed->timeline.time ? row->time : (double)(row->age + 1);
    bool shown = row->features && row->line > 0 && row->age >= goal->washout;
    KnownAhead known = {feed->ahead, goal_reach(goal)};
    for (uint32_t step = 1; step <= goal_reach(goal); step++) {
        double *values = feed->ahead + (step - 1) * spec->input_count;
        double time = timeline_after(&feed->timeline, now, form, step);
        for (size_t i = 0; i < spec->input_count; i++)
            values[i] = NAN;
        future_fill(&feed->future, row->key, time, row->age + 1 + step, values);
        const char *missing = known.reach >= step ? known_input_missing(spec, values) : NULL;
        if (missing)
            known.reach = step - 1;
        if (missing && shown && feed->partial++ == 0)
            tell_of_lack(feed, row, missing, timeline_name(&feed->timeline, time, form));
    }
    feed->whole += shown && known.reach == goal_reach(goal);
    return known;
}

bool future_feed_open(FutureFeed *feed, Error *error)
{
    Applier *applier = feed->applier;
    const Spec *spec = &applier->spec;
    uint32_t reach = goal_reach(goal_of(feed));
    if (!spec_has_known_inputs(spec) || reach == 0) {
        if (feed->path)
            report_warning(feed->text->reporter, FUTURE_UNUSED, feed->path);
        return true;
    }
    if (!feed->path)
        return FAIL_USAGE(
            error, "the readout needs the coming values of its --known inputs; give them "
                   "with --future FILE, or use esn-forecast, which finds them in later rows");
    applier->known_ahead = look_up;
    applier->known_context = feed;
    bool ok = timeline_open(&feed->timeline, spec, goal_of(feed), error) &&
              (feed->ahead = allocate(reach, spec->input_count * sizeof(double), error)) &&
              future_read(&feed->future, feed->path, spec, &feed->timeline, applier_key(applier),
                          feed->text, applier->options.max_memory, error);
    applier->options.further_bytes = future_bytes(&feed->future);
    return ok;
}

bool future_feed_reload(FutureFeed *feed, Error *error)
{
    Applier *applier = feed->applier;
    if (!feed->ahead || !can_be_read_again(feed->path))
        return true;
    Future fresh;
    bool ok = future_read(&fresh, feed->path, &applier->spec, &feed->timeline, applier_key(applier),
                          feed->text, applier->options.max_memory, error);
    future_free(ok ? &feed->future : &fresh);
    if (ok)
        feed->future = fresh;
    return ok;
}

bool future_feed_conclude(const FutureFeed *feed, Error *error)
{
    if (feed->partial > 0 && feed->whole == 0)
        return FAIL(error,
                    "%s, and no row had all that it needs; give values for the %" PRIu32
                    " rows after each",
                    feed->first_lack.text, goal_reach(goal_of(feed)));
    if (feed->partial > 1)
        report_warning(feed->text->reporter, "rows that lacked a future value: %" PRIu64,
                       feed->partial);
    return true;
}

void future_feed_close(FutureFeed *feed)
{
    future_free(&feed->future);
    free(feed->ahead);
}

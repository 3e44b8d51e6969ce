#include "watch/channel.h"

#include <string.h>

#define LIVELY_SHARE 0.25 /* a column that moves less often is never stuck */
#define STEPPED_SHARE 0.1
/* Of the errors' recent size to their first. */
#define DRIFT_BEGINS 2.5
#define DRIFT_ENDS 1.5
#define STILL_WRONG 5.0 /* the same, of one error */

enum {
    REPEAT_SLACK = 6,
    ABSENCE_SLACK = 3,
    RECOVERY_ROWS = TAPS,
    FIRST_RISES = 12,
    LONG_CLIMB = 1000,
    MOST_FALLS = 3,
    FIRST_ERRORS = 300,
    DRIFT_ROWS = 128,
};

static const Judgement no_judgement = {.score = NAN};

static Judgement judgement_on_length(Cause cause, double rows, double limit)
{
    double beyond = rows - limit;
    if (beyond < 0 || beyond >= LONGEST_FAULT_ROWS)
        return no_judgement;
    /* The limit fades, so a row may add a little more than 1. */
    return (Judgement){rows / limit, 1, NAN, cause, true, beyond > LONGEST_FAULT_ROWS - 1.1};
}

static double absence_limit(const Channel *channel)
{
    return channel->values < WARM_UP_ROWS ? INFINITY
                                          : streak_limit(&channel->absent, ABSENCE_SLACK);
}

static double repeat_limit(const Channel *channel)
{
    if ((double)channel->values - channel->repeats < WARM_UP_ROWS ||
        channel->moving <= LIVELY_SHARE * (channel->last == 0 ? 1 : channel->busy))
        return INFINITY;
    return streak_limit(&channel->repeated[channel->last == 0], REPEAT_SLACK);
}

static void end_streak(Channel *channel, Streak *streak, double *rows, double limit)
{
    streak_end(streak, *rows, *rows >= limit);
    if (*rows >= limit)
        channel->recovering = RECOVERY_ROWS;
    *rows = 0;
}

static void count_streaks(Channel *channel, double value)
{
    if (channel->absences > 0)
        end_streak(channel, &channel->absent, &channel->absences, absence_limit(channel));
    if (channel->values > 0 && value == channel->last) {
        channel->repeats++;
    } else {
        /* A run counts only once it is over, so that a sensor cannot get stepped by being stuck. */
        double limit = repeat_limit(channel), rows = channel->repeats + 1;
        if (channel->values > 0 && channel->repeats < limit) {
            double runs = greater(1, lesser((double)channel->values, MEMORY_ROWS) / rows);
            smooth(&channel->busy, channel->last != 0, runs);
            smooth(&channel->moving, channel->last != 0 ? 1 / rows : 0, runs);
        }
        end_streak(channel, &channel->repeated[channel->last == 0], &channel->repeats, limit);
    }
    channel->values++;
}

/* A counter falls only when it starts again from near 0. */
static bool is_restart(double last, double value)
{
    return value >= 0 && value < last / 2;
}

static View level_or_rate(Channel *channel, double value)
{
    bool counts = channel->view == VIEW_RATE;
    if (channel->values > 1 && value > channel->last) {
        if (++channel->rises >= LONG_CLIMB)
            channel->falls = 0;
    } else if (channel->values > 1 && value < channel->last &&
               !(counts && is_restart(channel->last, value))) {
        channel->rises = 0;
        channel->falls += channel->falls < MOST_FALLS;
    }
    counts =
        counts ? channel->falls < MOST_FALLS : channel->falls == 0 && channel->rises >= FIRST_RISES;
    return counts ? VIEW_RATE : VIEW_LEVEL;
}

/* The detector follows slow change, so a model's errors are also held against its first ones. */
static void add_drift(Channel *channel, double error, bool in_event, Judgement *judgement)
{
    Norm *first = &channel->first_errors;
    /* A model that has drifted is wrong in every way. */
    if (channel->drift_rows > 0 && judgement->score < 1)
        judgement->cause = CAUSE_DRIFT;
    if (judgement->accepted || channel->drift_rows >= LONGEST_FAULT_ROWS) {
        *first = (Norm){0};
        channel->drift = channel->drift_rows = 0;
    } else if (judgement->fault || isnan(judgement->score)) {
        return;
    } else if (first->count < FIRST_ERRORS) {
        norm_add(first, error);
    } else if (first->distance > 0) {
        double size = fabs(error - first->mean) / first->distance;
        /* The detector soon forecasts a steady error, but the model is still wrong. */
        judgement->fault = in_event && size > STILL_WRONG;
        smooth(&channel->drift, lesser(size, 4 * DRIFT_BEGINS), DRIFT_ROWS);
        bool drifts = channel->drift > (channel->drift_rows > 0 ? DRIFT_ENDS : DRIFT_BEGINS);
        channel->drift_rows = drifts ? channel->drift_rows + 1 : 0;
        if (drifts)
            *judgement = (Judgement){channel->drift / DRIFT_ENDS,
                                     1,
                                     0,
                                     CAUSE_DRIFT,
                                     true,
                                     channel->drift_rows >= LONGEST_FAULT_ROWS};
    }
}

static Judgement detect(Channel *channel, Reading reading, Scene scene)
{
    Detector *detector = &channel->detector;
    double elapsed = reading.clock - channel->last_clock;
    scene.stepped = channel->view == VIEW_LEVEL && channel->moving <= STEPPED_SHARE * channel->busy;
    if (channel->view == VIEW_LEVEL)
        return detector_step(detector, reading.value, scene);
    if (channel->view == VIEW_RATE && elapsed > 0 && !is_restart(channel->last, reading.value)) {
        Judgement judgement =
            detector_step(detector, (reading.value - channel->last) / elapsed, scene);
        judgement.expected = channel->last + judgement.expected * elapsed;
        return judgement;
    }
    if (channel->view != VIEW_ERROR || isnan(reading.predicted))
        return no_judgement;
    Judgement judgement = detector_step(detector, reading.value - reading.predicted, scene);
    add_drift(channel, reading.value - reading.predicted, scene.in_event, &judgement);
    judgement.expected = reading.predicted;
    return judgement;
}

Judgement channel_step(Channel *channel, Reading reading, Scene scene)
{
    streak_wait(&channel->absent, 1, 1);
    if (isnan(reading.value))
        return judgement_on_length(CAUSE_MISSING, ++channel->absences, absence_limit(channel));
    streak_wait(&channel->repeated[0], 1, 1);
    streak_wait(&channel->repeated[1], 1, 1);
    /* A column that always comes every few rows has no gap between them. */
    scene.resumes |= channel->absences > channel->absent.longest + 1;
    count_streaks(channel, reading.value);

    View view = reading.view == VIEW_LEVEL ? level_or_rate(channel, reading.value) : reading.view;
    if (view != channel->view)
        memset(&channel->detector, 0, sizeof channel->detector);
    channel->view = view;

    /* Even when it is no longer a fault, a stuck value is nothing to judge or to learn from. */
    double limit = channel->repeats > 0 ? repeat_limit(channel) : INFINITY;
    Judgement judgement = judgement_on_length(CAUSE_STUCK, channel->repeats, limit);
    if (channel->repeats >= limit || channel->recovering > 1) {
        detector_distrust(&channel->detector);
        channel->recovering -= channel->recovering > 1;
    } else {
        scene.resumes |= channel->recovering > 0;
        if (channel->recovering > 0)
            detector_forget_errors(&channel->detector);
        channel->recovering = 0;
        judgement = detect(channel, reading, scene);
    }
    channel->last = reading.value;
    channel->last_clock = reading.clock;
    return judgement;
}

bool channel_is_sound(const Channel *channel, bool timed)
{
    return channel->view <= VIEW_NOTHING && detector_is_sound(&channel->detector, timed);
}

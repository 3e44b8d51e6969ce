#include "forecast/origins.h"

#include <inttypes.h>
#include <math.h>

/* With fewer periods than this, a profile is mostly noise. */
enum { FEWEST_PERIODS = 2 };

static bool is_back_test(const Origins *origins)
{
    return !isnan(origins->from);
}

static const Reporter *reporter_of(const Origins *origins)
{
    return origins->stepper->options.text->reporter;
}

bool origins_open(Origins *origins, Error *error)
{
    const TableWriter *writer = origins->writer;
    origins->first_origin = NAN;
    return !spec_has_known_inputs(writer->spec) ||
           (origins->ahead = allocate(goal_reach(writer->goal),
                                      writer->spec->input_count * sizeof(double), error));
}

void origins_close(Origins *origins)
{
    free(origins->ahead);
}

Backlog origins_backlog(const Origins *origins, void *entry)
{
    char *sink = key_state_in(&origins->stepper->layout, entry).sink;
    HistoryShape shape = backlog_shape(origins->writer->spec, origins->writer->goal);
    char *history = sink + origins->backlog_at;
    return (Backlog){(History *)history, shape, (uint64_t *)(history + history_bytes(shape))};
}

static void name_key(const Origins *origins, Span key, Error *message)
{
    if (origins->writer->key_count > 0)
        error_prefix(message, "key %s: ", quoted(key).text);
}

/* The gravest reason is kept for the end, where it may be the error. */
static void refuse_key(Origins *origins, Span key, Error *reason, bool users_own)
{
    name_key(origins, key, reason);
    Error told = *reason;
    if (origins->refusals == 0 || users_own > origins->refusal_is_users_own) {
        told = origins->refusal;
        origins->refusal = *reason;
        origins->refusal_is_users_own = users_own;
    }
    if (origins->refusals > 0 && worth_reporting(origins->refusals))
        report_warning(reporter_of(origins), "%s", told.text);
    origins->refusals++;
}

static Quoted name_of(const Origins *origins, const WaitingRow *row)
{
    return timeline_name(origins->writer->timeline, row->time, row->form);
}

/* How many rows ahead the known inputs are given. In a back-test, a hole among them is history. */
static size_t known_reach(const Origins *origins, Backlog backlog)
{
    size_t reach = backlog_count(backlog) - 1;
    for (size_t i = 1; origins->ahead && i <= reach; i++) {
        const WaitingRow *row = backlog_at(backlog, i);
        if (!(row->real && is_back_test(origins)) &&
            known_input_missing(origins->writer->spec, row->cells))
            return i - 1;
    }
    return reach;
}

/* False if they overflowed. */
static bool check_predictions(Origins *origins, Span key, Backlog backlog)
{
    Error why;
    Soundness soundness = forecaster_soundness(origins->forecaster, &why);
    if (soundness == PREDICTIONS_ABSURD && worth_reporting(++origins->absurd))
        report_warning(
            reporter_of(origins), "from %s%s%s: %s", name_of(origins, backlog_at(backlog, 0)).text,
            key.length > 0 ? ", key " : "", key.length > 0 ? quoted(key).text : "", why.text);
    return soundness != PREDICTIONS_OVERFLOWED;
}

static void check_history(Origins *origins, Span key, uint64_t rows)
{
    uint64_t wanted = FEWEST_PERIODS * (uint64_t)spec_longest_season(origins->writer->spec);
    if (rows >= wanted || origins->young++ > 0)
        return;
    Error warning;
    error_set(&warning, ERROR_DATA,
              "the seasons are learned from the history, so its %" PRIu64 " rows make a rough "
              "forecast; give %" PRIu64 " or many more, or keep --state between runs",
              rows, wanted);
    name_key(origins, key, &warning);
    report_warning(reporter_of(origins), "%s", warning.text);
}

static bool answer_last_origin(Origins *origins, Span key, Backlog backlog,
                               const ForecasterRow *row, const Forecast *forecast, Error *error)
{
    const Goal *goal = origins->writer->goal;
    Quoted origin = name_of(origins, backlog_at(backlog, 0));
    size_t reach = known_reach(origins, backlog);
    bool washed = row->age >= goal->washout;
    Error reason;
    if (!washed) {
        error_set(&reason, ERROR_DATA,
                  "too little history: a forecast needs %" PRIu64 " rows without a long gap, and "
                  "there are %" PRIu64 " up to %s; give more, or keep --state between runs",
                  (uint64_t)goal->washout + 1, row->age + 1, origin.text);
    } else if (!row->features) {
        error_set(&reason, ERROR_DATA,
                  "the origin, %s, was skipped for a bad or missing input; mend it, or train with "
                  "--missing hold",
                  origin.text);
    } else if (reach < goal_reach(goal)) {
        const WaitingRow *lacking = backlog_at(backlog, reach + 1);
        error_set(&reason, ERROR_DATA,
                  "the known input %s has no value for %s; give it for the %" PRIu32 " rows after "
                  "%s, in --future or in rows without a target",
                  QUOTED(known_input_missing(origins->writer->spec, lacking->cells)),
                  name_of(origins, lacking).text, goal_reach(goal), origin.text);
    } else if (!check_predictions(origins, key, backlog)) {
        error_set(&reason, ERROR_DATA, "the forecast from %s overflowed; check the inputs",
                  origin.text);
    } else {
        check_history(origins, key, row->age + 1);
        return table_writer_add(origins->writer, key, backlog, reach, forecast, error);
    }
    refuse_key(origins, key, &reason, washed);
    return true;
}

/* A row's number or a date without dashes would pass for an epoch time, long before the rows. */
static void check_from(const Origins *origins, const WaitingRow *first)
{
    const Timeline *timeline = origins->writer->timeline;
    if (origins->from_is_number && timeline->time && first->form != STAMP_EPOCH &&
        first->time - origins->from > SECONDS_PER_DAY)
        report_warning(reporter_of(origins),
                       "--from is read as %s, so the test starts at %s, perhaps on rows of "
                       "training; give a time such as 2025-01-31T13:00",
                       timeline_name(timeline, origins->from, first->form).text,
                       name_of(origins, first).text);
}

/* Strides go by the clock, so they keep their phase across gaps, keys and runs. */
static bool is_tested(Origins *origins, Backlog backlog)
{
    const WaitingRow *row = backlog_at(backlog, 0);
    double step = origins->writer->timeline->step;
    if (!(row->time >= origins->from) || backlog_oldest_age(backlog) < *backlog.first_new_age)
        return false;
    if (isnan(origins->first_origin)) {
        check_from(origins, row);
        origins->first_origin = origins->from + fmod(row->time - origins->from, step);
    }
    return fmod(round((row->time - origins->first_origin) / step), origins->stride) == 0;
}

static void gather_ahead(Origins *origins, Backlog backlog)
{
    size_t inputs = origins->writer->spec->input_count;
    for (size_t i = 1; origins->ahead && i < backlog.shape.slot_count; i++)
        memcpy(origins->ahead + (i - 1) * inputs, backlog_at(backlog, i)->cells,
               inputs * sizeof(double));
}

/* The backlog is full. */
static bool take_oldest(Origins *origins, Span key, void *entry, bool is_last, Error *error)
{
    Stepper *stepper = origins->stepper;
    KeyState state = key_state_in(&stepper->layout, entry);
    Backlog backlog = origins_backlog(origins, entry);
    const WaitingRow *oldest = backlog_at(backlog, 0);
    Row stepped = {0};
    if (oldest->readable && !stepper_step(stepper, state, oldest->cells, &stepped, error))
        return false;
    bool is_origin = is_back_test(origins) ? is_tested(origins, backlog) : is_last;
    gather_ahead(origins, backlog);
    const ForecasterRow row = {.age = backlog_oldest_age(backlog),
                               .features = stepped.features,
                               .actual = oldest->cells + stepper->spec->input_count,
                               .every_horizon = is_origin,
                               .values = stepped.values,
                               .local_time = oldest->local_time,
                               .ahead = origins->ahead};
    const Forecast *forecast = forecaster_row(origins->forecaster, state.sink, &row);
    bool ok = true;
    origins->met += is_origin;
    if (is_origin && !is_back_test(origins))
        ok = answer_last_origin(origins, key, backlog, &row, forecast, error);
    else if (is_origin && row.age < origins->writer->goal->washout)
        origins->unwashed++;
    else if (is_origin && row.features && check_predictions(origins, key, backlog))
        ok = table_writer_add(origins->writer, key, backlog, known_reach(origins, backlog),
                              forecast, error);
    backlog_drop_oldest(backlog);
    return ok;
}

bool origins_add_row(Origins *origins, Span key, void *entry, uint64_t age, const WaitingRow *row,
                     Error *error)
{
    Backlog backlog = origins_backlog(origins, entry);
    if (backlog_is_full(backlog) && !take_oldest(origins, key, entry, false, error))
        return false;
    memcpy(history_push(backlog.history, backlog.shape, age), row, backlog.shape.slot_bytes);
    return true;
}

static WaitingRow *extend(Backlog backlog)
{
    return history_push(backlog.history, backlog.shape, backlog.history->next_age);
}

/* Adds the empty row that is `steps` after the last real one. */
static WaitingRow *extend_empty(const Origins *origins, Backlog backlog, size_t steps)
{
    const TableWriter *writer = origins->writer;
    WaitingRow last = *backlog_at(backlog, backlog_count(backlog) - steps);
    WaitingRow *row = extend(backlog);
    *row = (WaitingRow){timeline_after(writer->timeline, last.time, last.form, steps), NAN,
                        .form = last.form};
    for (size_t i = 0; i < writer->spec->input_count + writer->goal->target_count; i++)
        row->cells[i] = NAN;
    return row;
}

bool origins_finish_key(Origins *origins, Span key, void *entry, const char *later,
                        size_t later_count, Error *error)
{
    Backlog backlog = origins_backlog(origins, entry);
    size_t waiting = backlog_through_origin(backlog), number = 0;
    if (waiting == 0 && !is_back_test(origins)) {
        Error reason;
        error_set(&reason, ERROR_DATA, "no row has a value of %s; give the history to go on from",
                  QUOTED(origins->writer->goal->targets[0].column.name));
        refuse_key(origins, key, &reason, false);
    }
    /* Without a target, a row is still tested if its whole horizon came, as in mid-stream. */
    if (waiting == 0 && is_back_test(origins) && backlog_is_full(backlog))
        waiting = 1;
    for (size_t i = waiting; i < backlog_count(backlog); i++) {
        WaitingRow *row = backlog_at(backlog, i);
        future_fill(origins->future, key, row->time, ++number, row->cells);
    }
    for (size_t used = 0; waiting > 0; waiting--) {
        for (; !backlog_is_full(backlog); used++) {
            size_t bytes = backlog.shape.slot_bytes;
            WaitingRow *row = used < later_count
                                  ? memcpy(extend(backlog), later + used * bytes, bytes)
                                  : extend_empty(origins, backlog, used - later_count + 1);
            future_fill(origins->future, key, row->time, ++number, row->cells);
        }
        if (!take_oldest(origins, key, entry, waiting == 1, error))
            return false;
    }
    return true;
}

static bool conclude_back_test(const Origins *origins, bool resumed, Error *error)
{
    uint64_t needed = (uint64_t)origins->writer->goal->washout + 1;
    if (origins->writer->origins > 0 && origins->unwashed > 0)
        report_warning(reporter_of(origins),
                       "origins left out, since a forecast needs %" PRIu64
                       " rows of history: %" PRIu64,
                       needed, origins->unwashed);
    if (origins->writer->origins > 0 || (resumed && origins->met == 0))
        return true;
    if (origins->met == 0)
        return FAIL(error, "no row with a target is as late as --from; give an earlier one");
    if (origins->unwashed > 0)
        return FAIL(error,
                    "too little history: a forecast needs %" PRIu64
                    " rows without a long gap, and no origin has them; give more",
                    needed);
    return FAIL(error, "every origin lacks an input, or the known inputs after it; give an earlier "
                       "--from, or --future");
}

bool origins_conclude(Origins *origins, bool resumed, Error *error)
{
    if (is_back_test(origins))
        return conclude_back_test(origins, resumed, error);
    if (origins->refusals == 0)
        return origins->writer->origins > 0 ||
               FAIL(error, "there are no rows; give the history to go on from");
    bool fails = origins->writer->origins == 0 ||
                 (origins->refusal_is_users_own && !origins->stepper->options.text->keep_going);
    if (!fails)
        report_warning(reporter_of(origins), "%s", origins->refusal.text);
    if (origins->refusals > 1)
        report_warning(reporter_of(origins), "keys without a forecast: %" PRIu64,
                       origins->refusals);
    *error = origins->refusal;
    return !fails;
}

#include "flow/goal_request.h"

#include <math.h>

#include "base/memory.h"
#include "clock/duration.h"
#include "fit/angle_targets.h"
#include "flow/input_reader.h"

static bool add_horizon(GoalRequest *request, uint32_t horizon, Error *error)
{
    size_t at = request->horizon_count;
    while (at > 0 && request->horizons[at - 1] > horizon)
        at--;
    if (at > 0 && request->horizons[at - 1] == horizon)
        return true;
    if (request->horizon_count == MAX_OUTPUTS)
        return FAIL_USAGE(error, "too many horizons; give at most %d", MAX_OUTPUTS);
    memmove(request->horizons + at + 1, request->horizons + at,
            (request->horizon_count++ - at) * sizeof horizon);
    request->horizons[at] = horizon;
    return true;
}

bool goal_request_add_horizons(GoalRequest *request, ExtentRange range, Error *error)
{
    if (range.from.in_seconds || range.to.in_seconds) {
        if (request->timed_count == MAX_TIMED_HORIZONS)
            return FAIL_USAGE(error, "too many times; give at most %d, or a range",
                              MAX_TIMED_HORIZONS);
        request->timed_horizons[request->timed_count++] = range;
        return true;
    }
    for (uint32_t horizon = (uint32_t)range.from.amount; horizon <= range.to.amount; horizon++)
        if (!add_horizon(request, horizon, error))
            return false;
    return true;
}

static bool in_rows(Extent *extent, const char *option, double step, double most, Error *error)
{
    if (!extent->in_seconds)
        return true;
    if (step == 0)
        return FAIL_USAGE(error,
                          "%s: a time such as %s needs the rows' step; give --time and --every to "
                          "esn-gen or esn-tune, or count rows",
                          option, DURATION(extent->amount));
    double rows = round(extent->amount / step);
    if (fabs(extent->amount / step - rows) > 1e-6 || rows > most)
        return FAIL_USAGE(error,
                          "%s: the rows come every %s, so %s will not do; give a whole number of "
                          "steps, up to %.0f",
                          option, DURATION(step), DURATION(extent->amount), most);
    *extent = (Extent){.amount = rows};
    return true;
}

bool goal_request_in_rows(GoalRequest *request, const Spec *spec, Error *error)
{
    for (; request->timed_count > 0; request->timed_count--) {
        ExtentRange range = request->timed_horizons[request->timed_count - 1];
        if (!in_rows(&range.from, "--horizon", spec->every, MAX_HORIZON, error) ||
            !in_rows(&range.to, "--horizon", spec->every, MAX_HORIZON, error))
            return false;
        if (range.from.amount > range.to.amount)
            return FAIL_USAGE(error, "--horizon: a range runs backwards; put the nearer end first");
        if (!goal_request_add_horizons(request, range, error))
            return false;
    }
    Extent washout = request->timed_washout;
    if (!in_rows(&washout, "--washout", spec->every, INT_MAX, error))
        return false;
    if (request->timed_washout.in_seconds)
        request->washout = (unsigned)washout.amount;
    return true;
}

bool goal_request_is_ahead(const GoalRequest *request)
{
    bool ahead = request->horizon_count > 0 ? request->horizons[0] > 0 : request->timed_count > 0;
    for (size_t i = 0; i < request->timed_count; i++)
        ahead &= request->timed_horizons[i].from.amount > 0;
    return ahead;
}

bool goal_request_check(const GoalRequest *request, Error *error)
{
    size_t outputs = request->targets.count * max_size(request->horizon_count, 1);
    if (outputs > MAX_OUTPUTS)
        return FAIL_USAGE(error, "targets times horizons make %zu outputs; ask for at most %d",
                          outputs, MAX_OUTPUTS);
    if (request->classify && outputs > 1)
        return FAIL_USAGE(error,
                          "--classify takes one target and one horizon; fit the others apart");
    if (request->per_row && !request->classify)
        return FAIL_USAGE(error, "--per-row is for labels; give --classify too");
    if (request->classify && request->loss != LOSS_SQUARED)
        return FAIL_USAGE(error, "--loss is for numbers; leave it out with --classify");
    Limits limits = request->limits;

    if (request->classify && limits_are_given(limits))
        return FAIL_USAGE(error, "--min and --max limit numbers; leave them out with --classify");
    if (limits.has_min && limits.has_max && limits.min >= limits.max)
        return FAIL_USAGE(error, "--min is not below --max; swap them");
    return true;
}

static bool limits_equal(Limits a, Limits b)
{
    return a.has_min == b.has_min && a.has_max == b.has_max && (!a.has_min || a.min == b.min) &&
           (!a.has_max || a.max == b.max);
}

bool goal_take_limits(Goal *goal, const GoalRequest *request, Limits summed, Error *error)
{
    if (limits_are_given(request->limits))
        goal->limits = request->limits;
    else if (!limits_are_given(goal->limits))
        goal->limits = summed;
    else if (limits_are_given(summed) && !limits_equal(goal->limits, summed))
        return FAIL(error, "was summed with another --min or --max than the sums before it; give "
                           "the ones that you want");
    return !goal->classify || !limits_are_given(goal->limits) ||
           FAIL_USAGE(error, "holds sums of classes; leave out --min and --max");
}

bool goal_from_request(Goal *goal, GoalRequest *request, const Spec *spec, Error *error)
{
    if (request->targets.count == 0)
        return FAIL_USAGE(error, "--target is missing; name the columns to predict");
    if (!goal_request_in_rows(request, spec, error) || !goal_request_check(request, error) ||
        !goal_allocate(goal, request->targets.count, max_size(request->horizon_count, 1), error))
        return false;
    memcpy(goal->horizons, request->horizons, request->horizon_count * sizeof *goal->horizons);
    goal->washout = request->washout == UNSET ? spec->washout : request->washout;
    goal->classify = request->classify;
    goal->per_row = request->per_row;
    if (recipe_pools(&spec->recipe) && (!goal->classify || goal->per_row || goal_reach(goal) > 0))
        return FAIL_USAGE(error, "--pool is for one label a sequence; give --classify, with no "
                                 "--horizon or --per-row, or else leave out --pool");
    goal->loss = request->loss;
    goal->banded = !goal->classify && (spec_looks_ahead(spec) || goal->loss == LOSS_ABSOLUTE);
    goal->limits = request->limits;
    for (size_t i = 0; i < goal->target_count; i++) {
        goal->targets[i].input = NOT_AN_INPUT;
        if (!column_from_text(&goal->targets[i].column, span_of(request->targets.items[i]), error))
            return false;
    }
    return true;
}

/* `input_slots` is filled for the first target that needs it. */
static bool settle_target(Target *target, const Spec *spec, Fields *fields, size_t slot,
                          HashIndex *input_slots, Error *error)
{
    for (size_t i = input_slots->count; i < spec->input_count; i++) {
        size_t input_slot = NO_SLOT;
        if (!fields_want(fields, &spec->inputs[i].column, COLUMN_OPTIONAL, &input_slot, error) ||
            !hash_index_add(input_slots, (uint32_t)input_slot, error))
            return false;
    }
    if (hash_index_has(input_slots, (uint32_t)slot))
        target->input = hash_index_first(input_slots, (uint32_t)slot);
    return fields_settle(fields, slot, &target->column, error);
}

bool target_check_horizon(const Target *target, const Goal *goal, Error *error)
{
    return target->input == NOT_AN_INPUT || goal->horizons[0] > 0 ||
           FAIL_USAGE(error,
                      "column %s is also an input, so at horizon 0 it would predict itself; "
                      "give --horizon 1 or more, or leave it out of esn-gen --inputs",
                      QUOTED(target->column.name));
}

static bool check_unknown(const Target *target, const Spec *spec, Error *error)
{
    return target->input == NOT_AN_INPUT || !spec->inputs[target->input].known ||
           FAIL_USAGE(error,
                      "column %s is known in advance, so there is nothing to predict; "
                      "leave it out of --target or of --known",
                      QUOTED(target->column.name));
}

bool goal_bind(Goal *goal, const Spec *spec, Fields *fields, size_t *slots, Error *error)
{
    HashIndex input_slots = {0}, taken = {0};
    bool ok = columns_keep_apart(spec, goal, fields, error);
    for (size_t i = 0; ok && i < goal->target_count; i++) {
        Target *target = &goal->targets[i];
        ok = fields_want(fields, &target->column, COLUMN_REQUIRED, &slots[i], error) &&
             (target->column.lookup != COLUMN_AS_TYPED ||
              settle_target(target, spec, fields, slots[i], &input_slots, error)) &&
             (!hash_index_has(&taken, (uint32_t)slots[i]) ||
              FAIL_USAGE(error, "column %s is a target twice; name it once in --target",
                         QUOTED(target->column.name))) &&
             hash_index_add(&taken, (uint32_t)slots[i], error) &&
             check_unknown(target, spec, error) && target_check_horizon(target, goal, error);
    }
    hash_index_free(&input_slots);
    hash_index_free(&taken);
    return ok && angle_targets_find(goal, spec, error);
}

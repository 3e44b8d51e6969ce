#include "flow/goal_request.h"

#include "base/memory.h"
#include "fit/angle_targets.h"

bool goal_request_check(const GoalRequest *request, Error *error)
{
    size_t outputs = request->targets.count * max_size(request->horizon_count, 1);
    if (outputs > MAX_OUTPUTS)
        return FAIL_USAGE(error, "targets times horizons make %zu outputs; ask for at most %d",
                          outputs, MAX_OUTPUTS);
    if (request->classify && outputs > 1)
        return FAIL_USAGE(error,
                          "--classify takes one target and one horizon; fit the others apart");
    return true;
}

bool goal_from_request(Goal *goal, const GoalRequest *request, const Spec *spec, Error *error)
{
    if (request->targets.count == 0)
        return FAIL_USAGE(error, "--target is missing; name the columns to predict");
    if (!goal_request_check(request, error) ||
        !goal_allocate(goal, request->targets.count, max_size(request->horizon_count, 1), error))
        return false;
    memcpy(goal->horizons, request->horizons, request->horizon_count * sizeof *goal->horizons);
    goal->washout = request->washout == UNSET ? spec->washout : request->washout;
    goal->classify = request->classify;
    for (size_t i = 0; i < goal->target_count; i++) {
        goal->targets[i].input = NOT_AN_INPUT;
        if (!column_from_text(&goal->targets[i].column, span_of(request->targets.items[i]), error))
            return false;
    }
    return true;
}

static bool settle_target(Target *target, const Spec *spec, Fields *fields, size_t slot,
                          Error *error)
{
    for (uint32_t i = 0; i < spec->input_count; i++) {
        size_t input_slot = NO_SLOT;
        if (!fields_want(fields, &spec->inputs[i].column, COLUMN_OPTIONAL, &input_slot, error))
            return false;
        if (input_slot == slot)
            target->input = i;
    }
    return fields_settle(fields, slot, &target->column, error);
}

bool goal_bind(Goal *goal, const Spec *spec, Fields *fields, size_t *slots, Error *error)
{
    for (size_t i = 0; i < goal->target_count; i++) {
        Target *target = &goal->targets[i];
        if (!fields_want(fields, &target->column, COLUMN_REQUIRED, &slots[i], error) ||
            (target->column.lookup == COLUMN_AS_TYPED &&
             !settle_target(target, spec, fields, slots[i], error)))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (slots[earlier] == slots[i])
                return FAIL_USAGE(error, "column %s is a target twice; name it once in --target",
                                  QUOTED(target->column.name));
        if (target->input != NOT_AN_INPUT && goal->horizons[0] == 0)
            return FAIL_USAGE(
                error,
                "column %s is also an input, so at horizon 0 it would predict itself; "
                "give --horizon 1 or more, or leave it out of esn-gen --inputs",
                QUOTED(target->column.name));
    }
    return angle_targets_find(goal, spec, error);
}

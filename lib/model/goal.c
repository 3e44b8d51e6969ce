#include "model/goal.h"

#include "base/memory.h"

bool goal_copy(Goal *copy, const Goal *goal, Error *error)
{
    *copy = (Goal){.washout = goal->washout, .classify = goal->classify};
    copy->targets = allocate(goal->target_count, sizeof *copy->targets, error);
    copy->horizons = allocate(goal->horizon_count, sizeof *copy->horizons, error);
    if (!copy->targets || !copy->horizons)
        return false;
    copy->target_count = goal->target_count;
    copy->horizon_count = goal->horizon_count;
    memcpy(copy->horizons, goal->horizons, goal->horizon_count * sizeof *goal->horizons);
    for (size_t i = 0; i < goal->target_count; i++) {
        copy->targets[i].input = goal->targets[i].input;
        if (!column_copy(&copy->targets[i].column, &goal->targets[i].column, error))
            return false;
    }
    return true;
}

void goal_free(Goal *goal)
{
    for (size_t i = 0; i < goal->target_count; i++)
        column_free(&goal->targets[i].column);
    free(goal->targets);
    free(goal->horizons);
    *goal = (Goal){0};
}

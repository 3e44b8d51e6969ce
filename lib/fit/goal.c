#include "fit/goal.h"

#include "base/memory.h"

const char *const loss_names[] = {"squared", "absolute", NULL};

bool goal_allocate(Goal *goal, size_t target_count, size_t horizon_count, Error *error)
{
    goal->targets = allocate(target_count, sizeof *goal->targets, error);
    goal->horizons = allocate(horizon_count, sizeof *goal->horizons, error);
    if (!goal->targets || !goal->horizons)
        return false;
    goal->target_count = target_count;
    goal->horizon_count = horizon_count;
    return true;
}

bool goal_same_columns(const Goal *a, const Goal *b)
{
    bool same = a->classify == b->classify && a->target_count == b->target_count &&
                a->horizon_count == b->horizon_count &&
                memcmp(a->horizons, b->horizons, a->horizon_count * sizeof *a->horizons) == 0;
    for (size_t i = 0; same && i < a->target_count; i++)
        same = column_same(&a->targets[i].column, &b->targets[i].column);
    return same;
}

bool goal_same_outputs(const Goal *a, const Goal *b)
{
    return a->banded == b->banded && goal_same_columns(a, b);
}

bool goal_copy(Goal *copy, const Goal *goal, Error *error)
{
    *copy = (Goal){.washout = goal->washout,
                   .classify = goal->classify,
                   .per_row = goal->per_row,
                   .loss = goal->loss,
                   .limits = goal->limits,
                   .banded = goal->banded,
                   .step = goal->step};
    if (!column_copy(&copy->key, &goal->key, error) ||
        !goal_allocate(copy, goal->target_count, goal->horizon_count, error))
        return false;
    memcpy(copy->horizons, goal->horizons, goal->horizon_count * sizeof *goal->horizons);
    for (size_t i = 0; i < goal->target_count; i++) {
        copy->targets[i] = goal->targets[i];
        if (!column_copy(&copy->targets[i].column, &goal->targets[i].column, error))
            return false;
    }
    return true;
}

void goal_free(Goal *goal)
{
    for (size_t i = 0; i < goal->target_count; i++)
        column_free(&goal->targets[i].column);
    column_free(&goal->key);
    free(goal->targets);
    free(goal->horizons);
    *goal = (Goal){0};
}

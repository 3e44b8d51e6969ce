#include "online/pending.h"

#include "base/memory.h"

Pending pending_plan(const Goal *goal, size_t note_count, size_t feature_bytes)
{
    size_t kept = goal_reach(goal) > 0 ? feature_bytes : 0;
    size_t values = note_count + goal->target_count;
    return (Pending){
        goal,
        note_count,
        kept,
        {goal_reach(goal) + 1, sizeof(PendingRow) + values * sizeof(double) + round_up(kept, 8)}};
}

PendingRow *pending_push(const Pending *pending, History *history, uint64_t age,
                         const void *features, const double *targets)
{
    PendingRow *row = history_push(history, pending->shape, age);
    double *values = row->notes + pending->note_count;
    row->usable = features && age >= pending->goal->washout;
    for (size_t i = 0; i < pending->goal->target_count; i++)
        *values++ = targets[i];
    if (features && pending->kept_feature_bytes > 0)
        memcpy(values, features, pending->kept_feature_bytes);
    return row;
}

PendingRow *pending_usable(const Pending *pending, History *history, size_t back)
{
    PendingRow *row = history_back(history, pending->shape, back);
    return row && row->usable ? row : NULL;
}

Example pending_example(const Pending *pending, History *history, const void *newest_features,
                        double *wanted)
{
    const Goal *goal = pending->goal;
    uint32_t reach = goal_reach(goal);
    const PendingRow *origin = pending_usable(pending, history, reach);
    if (!origin)
        return (Example){0};
    const double *current = origin->notes + pending->note_count;
    TargetRows rows = {((PendingRow *)history->slots)->notes + pending->note_count,
                       pending->shape.slot_bytes, pending->shape.slot_count};
    return (Example){reach > 0 ? current + goal->target_count : newest_features, origin->notes,
                     goal_align(goal, rows, history->next_age - 1 - reach, wanted)};
}

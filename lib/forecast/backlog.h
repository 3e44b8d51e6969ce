/*
 * A key's latest rows, as they were read. Each waits until the rows of its furthest horizon have
 * come, since they hold its known inputs and its true values. It is plain bytes, zero at first.
 */
#ifndef ESN_FORECAST_BACKLOG_H
#define ESN_FORECAST_BACKLOG_H

#include "base/memory.h"
#include "fit/goal.h"
#include "online/history.h"
#include "reservoir/spec.h"

typedef struct {
    double time, local_time;
    uint32_t form;    /* a StampForm */
    uint8_t real;     /* read or bridged, and not added after the end */
    uint8_t readable; /* if not, it is skipped */
    uint8_t observed; /* it has a target */
    uint8_t spare;
    double cells[]; /* each input, and then each target; NaN is missing */
} WaitingRow;

typedef struct {
    History *history;
    HistoryShape shape;
    uint64_t *first_new_age; /* the rows before it came from a checkpoint, and have been answered */
} Backlog;

static inline HistoryShape backlog_shape(const Spec *spec, const Goal *goal)
{
    return (HistoryShape){(size_t)goal_reach(goal) + 1,
                          sizeof(WaitingRow) +
                              (spec->input_count + goal->target_count) * sizeof(double)};
}

static inline size_t backlog_count(Backlog backlog)
{
    return min_size(backlog.history->held, backlog.shape.slot_count);
}

static inline bool backlog_is_full(Backlog backlog)
{
    return backlog_count(backlog) == backlog.shape.slot_count;
}

static inline uint64_t backlog_oldest_age(Backlog backlog)
{
    return backlog.history->next_age - backlog_count(backlog);
}

/* Counted from the oldest, so that `index` is its horizon. */
static inline WaitingRow *backlog_at(Backlog backlog, size_t index)
{
    return history_slot(backlog.history, backlog.shape, backlog_oldest_age(backlog) + index);
}

static inline void backlog_drop_oldest(Backlog backlog)
{
    backlog.history->held = backlog_count(backlog) - 1;
}

/* The rows up to and with the last that has a target. */
static inline size_t backlog_through_origin(Backlog backlog)
{
    size_t count = backlog_count(backlog);
    while (count > 0 && !backlog_at(backlog, count - 1)->observed)
        count--;
    return count;
}

#endif

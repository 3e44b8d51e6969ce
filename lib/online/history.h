/*
 * The last rows of a sequence, which wait for targets that lie ahead of them. It lives in a key
 * state: two u64 (the next age and the rows held), then a ring of slots indexed by age.
 */
#ifndef ESN_ONLINE_HISTORY_H
#define ESN_ONLINE_HISTORY_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t slot_count; /* the furthest horizon, plus one */
    size_t slot_bytes; /* a multiple of 8 */
} HistoryShape;

typedef struct {
    uint64_t next_age, held;
    uint64_t slots[];
} History;

static inline size_t history_bytes(HistoryShape shape)
{
    return sizeof(History) + shape.slot_count * shape.slot_bytes;
}

static inline void *history_slot(History *history, HistoryShape shape, uint64_t age)
{
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a ring has a slot more than its reach
    return (char *)history->slots + age % shape.slot_count * shape.slot_bytes;
}

/* The slot of the row `back` rows before the newest, or NULL if that row was not seen. */
static inline void *history_back(History *history, HistoryShape shape, size_t back)
{
    return back < history->held ? history_slot(history, shape, history->next_age - 1 - back) : NULL;
}

/* The slot for a new row, for the caller to fill. A jump in age forgets the rows before it. */
static inline void *history_push(History *history, HistoryShape shape, uint64_t age)
{
    if (age != history->next_age)
        history->held = 0;
    history->next_age = age + 1;
    history->held = history->held < shape.slot_count ? history->held + 1 : shape.slot_count;
    return history_slot(history, shape, age);
}

#endif

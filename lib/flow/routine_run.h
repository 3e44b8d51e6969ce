/*
 * The quick way for rows with nothing odd about them: a few that are already in the buffer are
 * read, then stepped, then handed on. That costs less than taking each through all the stages.
 * Nothing changes until rows are kept, so any other row can still go the stepper's own way, which
 * defines the result.
 */
#ifndef ESN_FLOW_ROUTINE_RUN_H
#define ESN_FLOW_ROUTINE_RUN_H

#include "flow/input_warnings.h"
#include "flow/key_state.h"
#include "flow/sink.h"

/* With {0}, no run is ever due. */
typedef struct {
    const InputRule *rules;
    const InputCounts *counts;
    size_t capacity; /* in rows */
    size_t pause;    /* the rows to let pass before the next try */
    size_t state_bytes, stride;
    char *states;   /* for reservoir_step_rows */
    double *values; /* [row][input] */
    void *narrowed; /* the same, for the reservoir */
    Span records[MOST_RUN_ROWS];
} RoutineRun;

/* Leaves it as it is if the spec does not suit. The arrays of the two must outlive it. */
bool routine_run_open(RoutineRun *routine, const InputStage *stage, const InputCounts *counts,
                      Error *error);
void routine_run_close(RoutineRun *routine);

/* Ask once after each row or run. */
static inline bool routine_run_is_due(RoutineRun *routine)
{
    if (routine->pause == 0)
        return routine->capacity > 0;
    routine->pause--;
    return false;
}

/* The routine rows that come next, stepped from a copy of the state. There may be none. */
RowRun routine_run_try(RoutineRun *routine, InputReader *reader, Reservoir *reservoir,
                       KeyState state);
/* Moves the reader and the state on by the first `count` of them. */
void routine_run_keep(RoutineRun *routine, InputReader *reader, KeyState state, size_t count);

#endif

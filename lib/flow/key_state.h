/* What the stepper keeps for one key, laid out in one entry of the table of keys. */
#ifndef ESN_FLOW_KEY_STATE_H
#define ESN_FLOW_KEY_STATE_H

#include "reservoir/input_clock.h"
#include "reservoir/input_stage.h"
#include "reservoir/reservoir.h"

/* The parts, and where they lie. The sink's own bytes come after them. */
typedef struct {
    StateLayout parts;
    size_t clock_at, inputs_at, next_inputs_at, reservoir_at, sink_at;
} KeyLayout;

typedef struct {
    uint64_t *next_age; /* 0 until the sequence has a row */
    StepClock *clock;
    InputState *inputs;
    double *next_inputs; /* as the sink predicted them, or NaN */
    void *reservoir, *sink;
} KeyState;

KeyLayout key_layout(const Spec *spec);

static inline KeyState key_state_in(const KeyLayout *layout, void *entry)
{
    char *bytes = entry;
    return (KeyState){entry,
                      (StepClock *)(bytes + layout->clock_at),
                      (InputState *)(bytes + layout->inputs_at),
                      (double *)(bytes + layout->next_inputs_at),
                      bytes + layout->reservoir_at,
                      bytes + layout->sink_at};
}

/* The state is all zero. */
void key_state_start(const Spec *spec, KeyState state);
/* Forgets all but the time. `bytes` is the whole entry's size. */
void key_state_restart(const Spec *spec, KeyState state, size_t bytes);

#endif

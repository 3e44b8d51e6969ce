/* What the stepper keeps for one key, laid out in one block of the table of keys. */
#ifndef ESN_FLOW_KEY_STATE_H
#define ESN_FLOW_KEY_STATE_H

#include "reservoir/reservoir.h"

/* After `values` come the reservoir's state, then the sink's own bytes. */
typedef struct {
    uint64_t next_age; /* 0 until the sequence has a row */
    double time;       /* of the last row that had one, or NaN */
    double values[];   /* each input's last value, then each one's predicted next value or NaN */
} KeyState;

typedef struct {
    size_t input_count, state_bytes, sink_bytes;
} KeyStateShape;

static inline KeyStateShape key_state_shape(const Spec *spec, size_t sink_bytes)
{
    return (KeyStateShape){spec->input_count, reservoir_state_bytes(spec), sink_bytes};
}

static inline size_t key_state_bytes(KeyStateShape shape)
{
    return sizeof(KeyState) + 2 * shape.input_count * sizeof(double) + shape.state_bytes +
           shape.sink_bytes;
}

static inline double *key_state_feedback(KeyState *key_state, KeyStateShape shape)
{
    return key_state->values + shape.input_count;
}

static inline void *key_state_state(KeyState *key_state, KeyStateShape shape)
{
    return key_state->values + 2 * shape.input_count;
}

static inline void *key_state_sink_part(KeyState *key_state, KeyStateShape shape)
{
    return (char *)key_state_state(key_state, shape) + shape.state_bytes;
}

#endif

/* What the stepper keeps for one key, laid out in one block of the table of keys. */
#ifndef ESN_FLOW_LANE_H
#define ESN_FLOW_LANE_H

#include "model/reservoir.h"

/* After `values` come the reservoir's state, then the sink's own bytes. */
typedef struct {
    uint64_t next_age; /* 0 until the sequence has a row */
    double time;       /* of the last row that had one, or NaN */
    double values[];   /* each input's last value, then each one's predicted next value or NaN */
} Lane;

typedef struct {
    size_t input_count, state_bytes, sink_bytes;
} LaneShape;

static inline LaneShape lane_shape(const Spec *spec, size_t sink_bytes)
{
    return (LaneShape){spec->input_count, reservoir_state_bytes(spec), sink_bytes};
}

static inline size_t lane_bytes(LaneShape shape)
{
    return sizeof(Lane) + 2 * shape.input_count * sizeof(double) + shape.state_bytes +
           shape.sink_bytes;
}

static inline double *lane_feedback(Lane *lane, LaneShape shape)
{
    return lane->values + shape.input_count;
}

static inline void *lane_state(Lane *lane, LaneShape shape)
{
    return lane->values + 2 * shape.input_count;
}

static inline void *lane_sink_part(Lane *lane, LaneShape shape)
{
    return (char *)lane_state(lane, shape) + shape.state_bytes;
}

#endif

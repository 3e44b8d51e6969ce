#include "flow/key_state.h"

#include "format/checkpoint_file.h"

KeyLayout key_layout(const Spec *spec)
{
    KeyLayout layout = {0};
    StateLayout inputs = input_state_layout(spec), reservoir = reservoir_state_layout(spec);
    state_layout_add(&layout.parts, TAG_AGE, 1, sizeof(uint64_t));
    StateLayout clock = step_clock_layout(spec);
    layout.clock_at = state_layout_append(&layout.parts, &clock);
    layout.inputs_at = state_layout_append(&layout.parts, &inputs);
    layout.next_inputs_at =
        state_layout_add(&layout.parts, "NEXT", spec->input_count, sizeof(double));
    layout.reservoir_at = state_layout_append(&layout.parts, &reservoir);
    layout.sink_at = state_layout_bytes(&layout.parts);
    return layout;
}

void key_state_start(const Spec *spec, KeyState state)
{
    input_state_start(spec, state.inputs);
    for (size_t i = 0; i < spec->input_count; i++)
        state.next_inputs[i] = NAN;
}

void key_state_restart(const Spec *spec, KeyState state, size_t bytes)
{
    double time = state.inputs->time;
    *state.next_age = 0;
    memset(state.inputs, 0, bytes - (size_t)((char *)state.inputs - (char *)state.next_age));
    key_state_start(spec, state);
    state.inputs->time = time;
}

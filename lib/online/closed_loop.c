#include "online/closed_loop.h"

#include <math.h>

#include "base/memory.h"

/* A free run this many deviations from the target's mean has left anything that was learned. */
#define SANE_DEVIATIONS 1000

bool closed_loop_open(ClosedLoop *loop, const Spec *spec, const Readout *readout, LoopMode mode,
                      bool generating, Error *error)
{
    const Goal *goal = &readout->goal;
    *loop = (ClosedLoop){mode,
                         goal->washout,
                         goal->step,
                         .input_count = spec->input_count,
                         .outputs = allocate(spec->input_count, sizeof(size_t), error),
                         .sane = allocate(spec->input_count, sizeof(Range), error)};
    if (!loop->outputs || !loop->sane)
        return false;

    for (size_t i = 0; i < spec->input_count; i++)
        loop->outputs[i] = SIZE_MAX;

    bool any = false;
    for (size_t output = 0; !goal->classify && output < readout->output_count; output++) {
        uint32_t input = goal->targets[output / goal->horizon_count].input;
        if (input != NOT_AN_INPUT && goal->horizons[output % goal->horizon_count] == 1) {
            loop->outputs[input] = output;
            loop->sane[input] = readout_range(readout, output, SANE_DEVIATIONS);
            any = true;
        }
    }
    if (!any && (mode != LOOP_OPEN || generating))
        return FAIL_USAGE(error, "a closed loop needs a readout that predicts an input one row "
                                 "ahead; fit one with --target INPUT --horizon 1");
    for (size_t i = 0; generating && i < spec->input_count; i++)
        if (loop->outputs[i] == SIZE_MAX)
            return FAIL_USAGE(error,
                              "--generate has no future values of input %s; make it a target at "
                              "horizon 1 too, or append rows that give it and use --fill",
                              QUOTED(spec->inputs[i].column.name));
    return true;
}

void closed_loop_close(ClosedLoop *loop)
{
    free(loop->outputs);
    free(loop->sane);
}

void closed_loop_store(const ClosedLoop *loop, const double *predictions, double *next_inputs)
{
    for (size_t i = 0; i < loop->input_count; i++)
        next_inputs[i] = loop->outputs[i] == SIZE_MAX ? NAN : predictions[loop->outputs[i]];
}

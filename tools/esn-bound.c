#include <math.h>

#include "base/limits.h"
#include "check/bound.h"
#include "cli/summary.h"
#include "cli/tool.h"

static const About about = {
    .name = "esn-bound",
    .usage = "--memory M [--dim D] [--delta P] [--bound B] [--units N] [--epsilon E] [OPTION...]",
    .summary = "Print what Li and Yang's Theorem IV.4 guarantees of a universal ReLU reservoir.",
    .example = "esn-bound --memory 2 --dim 1 --delta 0.05 --bound 1 --units 1e8\n"
               "esn-bound --decay 0.7 --epsilon 0.1\n",
};

enum { MOST_MEMORY = 1000000 };

/* Numbers that were not given are NaN. */
typedef struct {
    Theorem theorem;
    unsigned memory, inputs;
    double units, epsilon;
    bool json;
} Request;

static bool choose_memory(Request *request, Error *error)
{
    Theorem *theorem = &request->theorem;
    if (request->memory != UNSET)
        theorem->memory = request->memory;
    else if (theorem->decay == 0)
        return FAIL_USAGE(error, "the memory is missing; give --memory M, or --decay RATE to have "
                                 "it chosen");
    else if (!isnan(request->units))
        theorem->memory = bound_memory_for_units(theorem, request->units);
    else if (!isnan(request->epsilon))
        theorem->memory = bound_memory_for_error(theorem, request->epsilon, MOST_MEMORY);
    else
        return FAIL_USAGE(error, "--decay chooses the memory for a size or for an error; add "
                                 "--units N or --epsilon E");
    return theorem->memory <= MOST_MEMORY ||
           FAIL_USAGE(error, "so slow a decay calls for a memory past %d rows; raise --decay",
                      MOST_MEMORY);
}

static bool settle(Request *request, Error *error)
{
    Theorem *theorem = &request->theorem;
    theorem->inputs = request->inputs;
    if (isnan(theorem->tail))
        theorem->tail = theorem->decay > 0;
    if (request->units > floor(request->units))
        return FAIL_USAGE(error, "--units has a fraction; give a whole number");
    if (!choose_memory(request, error))
        return false;
    if (request->epsilon <= bound_tail(theorem))
        return FAIL_USAGE(error,
                          "no size reaches an error of %g, because the rows past a memory of %.0f "
                          "already cost %g; raise --epsilon or --memory",
                          request->epsilon, theorem->memory, bound_tail(theorem));
    return true;
}

static void add_theorem(Summary *summary, const Request *request)
{
    const Theorem *theorem = &request->theorem;
    summary_heading(summary, "Theorem IV.4, for");
    summary_count(summary, "memory", request->memory == UNSET ? "memory m (chosen)" : "memory m",
                  theorem->memory);
    summary_count(summary, "dim", "inputs d", theorem->inputs);
    summary_number(summary, "delta", "chance of failure", theorem->delta);
    summary_number(summary, "bound", "bound B on the target's density", theorem->density);
    summary_number(summary, "tail", "cost of the rows past the window", bound_tail(theorem));
    summary_heading(summary, "Constants");
    summary_number(summary, "C", "C", bound_error_constant(theorem));
    summary_number(summary, "c", "c", bound_size_constant(theorem));
    summary_count(summary, "min_units", "fewest units: n/log(n+1) >= c",
                  bound_fewest_units(theorem));
}

static void add_size(Summary *summary, const Theorem *theorem, double units)
{
    bool met = units >= bound_fewest_units(theorem);
    summary_heading(summary, met ? "Guaranteed at this size"
                                 : "At this size, too small for the totals to be guaranteed");
    summary_count(summary, "units", "units n", units);
    summary_flag(summary, "condition_met", "meets the condition", met);
    summary_number(summary, "E1", "E1, the readout's error", bound_readout_error(theorem, units));
    summary_number(summary, "E2", "E2, the decoder's error", bound_decoder_error(theorem, units));
    summary_number(summary, "proof_total", "total, as the proof sums it",
                   bound_proof_total(theorem, units));
    summary_number(summary, "total", "total, as the theorem states it",
                   bound_total(theorem, units));
}

static void add_goal(Summary *summary, const Theorem *theorem, double epsilon)
{
    summary_heading(summary, "To guarantee an error");
    summary_number(summary, "epsilon", "of at most", epsilon);
    summary_count(summary, "units_for_epsilon", "takes this many units",
                  bound_units_for(theorem, epsilon));
}

int main(int argc, char **argv)
{
    Request request = {
        .theorem = {.delta = 0.05, .density = 1, .tail = NAN},
        .memory = UNSET,
        .inputs = 1,
        .units = NAN,
        .epsilon = NAN,
    };
    Theorem *theorem = &request.theorem;
    const Option options[] = {
        {"memory", 'm', "M", "rows in the window", AS_COUNT(&request.memory, 1, MOST_MEMORY)},
        {"dim", 'd', "D", "inputs in a row (1)", AS_COUNT(&request.inputs, 1, MAX_COLUMNS)},
        {"delta", 0, "P", "chance that the bound fails (0.05)", AS_FRACTION(&theorem->delta)},
        {"bound", 0, "B", "largest |g| in the target's integral form (1)",
         AS_NUMBER(&theorem->density, 0, 1e50)},
        {"units", 'n', "N", "give the errors at this size", AS_NUMBER(&request.units, 2, 1e300)},
        {"epsilon", 0, "E", "find the size that guarantees this error",
         AS_NUMBER(&request.epsilon, 1e-50, 1e50)},
        {"tail", 0, "X", "error from ignoring rows past the window (0; with --decay, 1)",
         AS_NUMBER(&theorem->tail, 0, 1e50)},
        {"decay", 0, "RATE", "the tail is X*exp(-RATE*M); chooses M unless it is given",
         AS_NUMBER(&theorem->decay, 1e-9, 100)},
        {"json", 0, NULL, "print JSON", AS_FLAG(&request.json)},
        {0},
    };
    Tool tool;
    tool_init(&tool, &about);
    tool_add_options(&tool, options);
    tool_parse(&tool, argc, argv);
    if (!settle(&request, &tool.error) || !tool_open_output(&tool, OUTPUT_TEXT))
        return tool_finish(&tool, false);

    Summary summary = {.out = &tool.output.buffer, .json = request.json, .digits = 10};
    add_theorem(&summary, &request);
    if (!isnan(request.units))
        add_size(&summary, theorem, request.units);
    if (!isnan(request.epsilon))
        add_goal(&summary, theorem, request.epsilon);
    summary_end(&summary);
    return tool_finish(&tool, true);
}

#include "cli/model_options.h"

#include <math.h>

#include "base/parallel.h"
#include "flow/calibrate.h"
#include "text/number.h"

void input_options_add(Tool *tool, TextList *names, Spec *spec)
{
    const Option options[] = {
        {"inputs", 'i', "COLS", "the columns that drive the reservoir: names or numbers",
         AS_COLUMNS(names)},
        {"na", 0, "TEXT", "one more marker of a missing value; may be repeated",
         AS_REPEATED(&spec->markers)},
        {"missing", 0, "RULE", "what a missing input does (hold)",
         AS_CHOICE(&spec->missing, missing_rule_names)},
        {"time", 0, "COL", "a column of ISO 8601 or epoch times", AS_COLUMN(&spec->time)},
        {"max-gap", 0, "TIME", "a longer gap starts a new sequence, such as 10m",
         AS_SECONDS(&spec->max_gap)},
        {0},
    };
    tool_add_options(tool, options);
}

bool input_options_finish(TextList *names, Spec *spec, Error *error)
{
    bool ok = spec_name_inputs(spec, names, error);
    text_list_free(names);
    if (ok && spec->max_gap > 0 && !spec->time.name)
        return FAIL_USAGE(error, "--max-gap needs times to measure; give --time too");
    return ok;
}

void recipe_options_add(Tool *tool, Recipe *recipe, bool all)
{
    *recipe = recipe_blank();
    const Option basic[] = {
        {"seed", 's', "N", "seed of the random weights (1)", AS_U64(&recipe->seed)},
        {"units", 'n', "N", "size of the reservoir (300)",
         AS_COUNT(&recipe->units, 1, MAX_FEATURES)},
        {"precision", 0, "TYPE", "of weights and states (f32)",
         AS_CHOICE(&recipe->precision, precision_names)},
        {0},
    };
    const Option rest[] = {
        {"kind", 0, "KIND", "of reservoir (shift)", AS_CHOICE(&recipe->kind, kind_names)},
        {"taps", 0, "N", "past values of each input that the state keeps exactly",
         AS_COUNT(&recipe->taps, 0, MAX_FEATURES)},
        {"activation", 0, "NAME", "of the units", AS_CHOICE(&recipe->activation, activation_names)},
        {"gain", 0, "X", "strength of the recurrence, or LOW:HIGH (0.9)", AS_RANGE(&recipe->gain)},
        {"leak", 0, "X", "how fast units follow, or LOW:HIGH (0.05:1)", AS_RANGE(&recipe->leak)},
        {"input-scale", 0, "X", "size of the input weights, or LOW:HIGH (0.1:0.6)",
         AS_RANGE(&recipe->input_scale)},
        {"bias-scale", 0, "X", "size of the biases", AS_NUMBER(&recipe->bias_scale, 0, INFINITY)},
        {"links", 0, "N", "into each unit, for shift (6) and sparse (10)",
         AS_COUNT(&recipe->links, 1, MAX_FEATURES)},
        {"memory", 'm', "M", "rows in the window of universal and window",
         AS_COUNT(&recipe->memory, 1, MAX_FEATURES)},
        {"decoder", 0, "NAME", "of universal", AS_CHOICE(&recipe->decoder, decoder_names)},
        {"weights", 0, "LAW", "of universal and window (uniform)",
         AS_CHOICE(&recipe->weights, weight_law_names)},
        {"weight-scale", 0, "X", "that law's half-width, deviation or b",
         AS_NUMBER(&recipe->weight_scale, 0, INFINITY)},
        {0},
    };
    tool_add_options(tool, basic);
    if (all)
        tool_add_options(tool, rest);
}

void range_add_text(Buffer *out, Range range)
{
    number_add_double(out, range.low);
    if (range.high == range.low)
        return;
    buffer_add_char(out, ':');
    number_add_double(out, range.high);
}

static bool add_horizon(GoalRequest *request, uint32_t horizon, Error *error)
{
    size_t at = request->horizon_count;
    while (at > 0 && request->horizons[at - 1] > horizon)
        at--;
    if (at > 0 && request->horizons[at - 1] == horizon)
        return true;
    if (request->horizon_count == MAX_OUTPUTS)
        return FAIL_USAGE(error, "too many horizons; give at most %d", MAX_OUTPUTS);
    memmove(request->horizons + at + 1, request->horizons + at,
            (request->horizon_count++ - at) * sizeof horizon);
    request->horizons[at] = horizon;
    return true;
}

static bool option_horizons(const Option *option, const char *text, Error *error)
{
    Span rest = span_of(text);
    for (Span last; split_next(&rest, ',', &last);) {
        Span first = last;
        split_next(&last, '-', &first);
        uint64_t from = 0;
        uint64_t to = 0;
        if (!parse_whole_number(first, &from) ||
            !parse_whole_number(last.text ? last : first, &to) || from > to || to > MAX_HORIZON)
            return FAIL_USAGE(
                error, "%s will not do; give counts of rows up to %d, such as 1,2,24 or 1-24",
                QUOTED(text), MAX_HORIZON);
        for (; from <= to; from++)
            if (!add_horizon(option->target.other, (uint32_t)from, error))
                return false;
    }
    return true;
}

void goal_options_add(Tool *tool, GoalRequest *request)
{
    request->washout = UNSET;
    const Option options[] = {
        {"target", 't', "COLS", "the columns to predict: names or numbers",
         AS_COLUMNS(&request->targets)},
        {"horizon", 'H', "LIST", "rows ahead, such as 1,2,24 or 1-24 (0)",
         AS_CUSTOM(option_horizons, request)},
        {"washout", 'w', "N", "rows left out at each sequence's start (from the spec)",
         AS_COUNT(&request->washout, 0, INT_MAX)},
        {"classify", 0, NULL, "the target holds labels, not numbers", AS_FLAG(&request->classify)},
        {0},
    };
    tool_add_options(tool, options);
}

void threads_option_add(Tool *tool, unsigned *threads)
{
    *threads = available_cores();
    const Option options[] = {
        {"threads", 'j', "N", "threads to use, which never changes the result (all cores)",
         AS_COUNT(threads, 1, MAX_THREADS)},
        {0},
    };
    tool_add_options(tool, options);
}

static bool parse_penalty(Span text, double *value)
{
    *value = INFINITY;
    return span_equal(text, span_of("inf")) || (number_parse(text, value) && *value >= 0);
}

static bool option_penalty(const Option *option, const char *text, Error *error)
{
    Penalty *penalty = option->target.other;
    bool ridge = strcmp(option->name, "ridge") == 0;
    PenaltyMode mode = ridge ? PENALTY_RIDGE : PENALTY_PAIR;
    if (penalty->mode != PENALTY_SEARCH && penalty->mode != mode)
        return FAIL_USAGE(error, "--ridge and --penalty both set the penalties; give one");
    penalty->mode = mode;
    Span units = span_of(text);
    Span taps = units;
    if (!ridge)
        split_next(&units, ',', &taps);
    if (units.text && parse_penalty(taps, &penalty->taps) &&
        parse_penalty(units, &penalty->units) && !(ridge && isinf(penalty->taps)))
        return true;
    return FAIL_USAGE(error, "%s will not do; give %s", QUOTED(text),
                      ridge ? "a number of at least 0" : "TAPS,UNITS, each at least 0 or inf");
}

void penalty_options_add(Tool *tool, Penalty *penalty)
{
    const Option options[] = {
        {"ridge", 'r', "X", "plain ridge regression with this penalty, and no search",
         AS_CUSTOM(option_penalty, penalty)},
        {"penalty", 0, "TAPS,UNITS", "restate the penalties that a search chose",
         AS_CUSTOM(option_penalty, penalty)},
        {0},
    };
    tool_add_options(tool, options);
}

static void add_penalty_value(Buffer *out, double value)
{
    if (isinf(value))
        buffer_add_text(out, "inf");
    else
        number_add_double(out, value);
}

void penalty_add_text(Buffer *out, Penalty penalty)
{
    buffer_add_text(out, penalty.mode == PENALTY_RIDGE ? "--ridge " : "--penalty ");
    add_penalty_value(out, penalty.taps);
    if (penalty.mode == PENALTY_RIDGE)
        return;
    buffer_add_char(out, ',');
    add_penalty_value(out, penalty.units);
}

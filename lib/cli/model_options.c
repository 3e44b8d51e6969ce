#include "cli/model_options.h"

#include <math.h>

#include "base/parallel.h"
#include "cli/time_options.h"
#include "flow/calibrate.h"
#include "text/number.h"

void input_options_add(Tool *tool, InputNames *names, Spec *spec)
{
    const Option options[] = {
        {"inputs", 'i', "COLS", "the columns that drive the reservoir: names or numbers",
         AS_COLUMNS(&names->all)},
        {"angle", 0, "COLS", "inputs that are directions, in degrees", AS_COLUMNS(&names->angles)},
        {"categorical", 0, "COLS", "inputs that name a mode, such as heat, cool or idle",
         AS_COLUMNS(&names->categorical)},
        {"na", 0, "TEXT", "one more marker of a missing value; may be repeated",
         AS_REPEATED(&spec->markers)},
        {"missing", 0, "RULE", "what a missing input does (hold)",
         AS_CHOICE(&spec->missing, missing_rule_names)},
        {"max-gap", 0, "TIME", "a longer gap starts a new sequence, such as 10m",
         AS_SECONDS(&spec->max_gap)},
        {0},
    };
    tool_add_options(tool, options);
    time_options_add(tool, &spec->time);
}

static size_t find_name(const TextList *names, const char *name)
{
    size_t i = text_list_find(names, span_of(name));
    for (size_t other = 0; i == names->count && other < names->count; other++)
        if (names_alike(span_of(names->items[other]), span_of(name)))
            i = other;
    return i;
}

static bool add_absent(TextList *all, const TextList *more, Error *error)
{
    for (size_t i = 0; i < more->count; i++)
        if (find_name(all, more->items[i]) == all->count &&
            !text_list_add(all, span_of(more->items[i]), error))
            return false;
    return true;
}

static bool set_form(Spec *spec, const TextList *all, const TextList *some, InputForm form,
                     Error *error)
{
    for (size_t i = 0; i < some->count; i++) {
        SpecInput *input = &spec->inputs[find_name(all, some->items[i])];
        if (input->form != INPUT_NUMBER && input->form != form)
            return FAIL_USAGE(error, "%s is in both --angle and --categorical; choose one",
                              QUOTED(some->items[i]));
        input->form = form;
    }
    spec_number_channels(spec);
    return true;
}

bool input_options_finish(InputNames *names, Spec *spec, Error *error)
{
    TextList *all = &names->all;
    bool ok = add_absent(all, &names->angles, error) &&
              add_absent(all, &names->categorical, error) && spec_name_inputs(spec, all, error) &&
              set_form(spec, all, &names->angles, INPUT_ANGLE, error) &&
              set_form(spec, all, &names->categorical, INPUT_CATEGORICAL, error);
    text_list_free(all);
    text_list_free(&names->angles);
    text_list_free(&names->categorical);
    if (ok && spec->max_gap > 0 && !spec->time.column.name)
        return FAIL_USAGE(error, "--max-gap needs times to measure; give --time too");
    return ok && time_options_check(&spec->time, error);
}

static Option setting_option(const Setting *setting, Recipe *recipe)
{
    void *value = (char *)recipe + setting->offset;
    const Option by_type[] = {
        [SETTING_SEED] = {AS_U64(value)},
        [SETTING_CHOICE] = {AS_CHOICE(value, setting->choices)},
        [SETTING_COUNT] = {AS_COUNT(value, setting->least, MAX_FEATURES)},
        [SETTING_RANGE] = {AS_RANGE(value)},
        [SETTING_NUMBER] = {AS_NUMBER(value, 0, INFINITY)},
    };
    Option option = by_type[setting->type];
    option.name = setting->option;
    option.letter = setting->letter;
    option.value_name = setting->value_name;
    option.help = setting->help;
    return option;
}

void recipe_options_add(Tool *tool, Recipe *recipe, bool all)
{
    enum { BASIC_SETTINGS = 3 };
    *recipe = recipe_blank();
    for (unsigned place = 1; place <= (all ? RECIPE_SETTINGS : BASIC_SETTINGS); place++)
        tool_add_options(
            tool, (Option[]){setting_option(setting_listed(LISTED_IN_HELP, place), recipe), {0}});
}

void setting_add_text(Buffer *out, const Setting *setting, const Recipe *recipe)
{
    const void *value = setting_in(setting, recipe);
    const Range *range = value;
    if (!setting_is_given(setting, recipe))
        return;
    if (setting->type == SETTING_SEED)
        number_add_integer(out, *(const uint64_t *)value);
    else if (setting->type == SETTING_CHOICE)
        buffer_add_text(out, setting->choices[*(const unsigned *)value]);
    else if (setting->type == SETTING_COUNT)
        number_add_integer(out, *(const unsigned *)value);
    else
        number_add_double(out, *(const double *)value);
    if (setting->type == SETTING_RANGE && range->high != range->low) {
        buffer_add_char(out, ':');
        number_add_double(out, range->high);
    }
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
        if (!number_parse_integer(first, &from) ||
            !number_parse_integer(last.text ? last : first, &to) || from > to || to > MAX_HORIZON)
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
    if (units.text && parse_penalty(taps, &penalty->on[GROUP_TAPS]) &&
        parse_penalty(units, &penalty->on[GROUP_UNITS]) &&
        !(ridge && isinf(penalty->on[GROUP_TAPS])))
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
    add_penalty_value(out, penalty.on[GROUP_TAPS]);
    if (penalty.mode == PENALTY_RIDGE)
        return;
    buffer_add_char(out, ',');
    add_penalty_value(out, penalty.on[GROUP_UNITS]);
}
